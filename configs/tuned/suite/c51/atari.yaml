# @package _global_
defaults: [/tuned/shared/q_atari, _self_]
algo: {v_min: -10.0, v_max: 10.0, lr: 2.5e-4}
