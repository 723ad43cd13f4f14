# @package _global_
defaults: [/tuned/shared/q_gym, _self_]
algo: {atoms: 101, lr: 2e-3, head_hidden: [64]}
network: {hidden: [128]}
schedule: {end: 0.0}
