# @package _global_
defaults: [/tuned/shared/q_gym, _self_]
algo: {atoms: 101, lr: 2e-3}
