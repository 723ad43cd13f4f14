# @package _global_
defaults: [/tuned/shared/q_gym, _self_]
algo: {cosines: 16, head_hidden: [64], updates: 4, lr: 2e-3}
network: {hidden: [64]}
