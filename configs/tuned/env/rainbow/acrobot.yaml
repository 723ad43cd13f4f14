# @package _global_
defaults: [/tuned/shared/q_acrobot, _self_]
algo: {atoms: 31, head_hidden: [], updates: 4, target_every: 50}
