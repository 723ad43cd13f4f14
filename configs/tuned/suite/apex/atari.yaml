# @package _global_
defaults: [/tuned/shared/q_atari, _self_]
algo: {handover: 1_024}
