# @package _global_
defaults: [/tuned/shared/q_cartpole, _self_]
algo: {reward_unit: 64.0}
