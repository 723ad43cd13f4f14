# @package _global_
defaults: [/tuned/shared/q_atari, _self_]
algo: {v_min: -10.0, v_max: 10.0, head_hidden: [512]}
network: {hidden: []}
schedule: {end: 0.0}
