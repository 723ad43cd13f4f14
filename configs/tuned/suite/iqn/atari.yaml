# @package _global_
defaults: [/tuned/shared/q_atari, _self_]
algo: {quantiles: 8, target_quantiles: 8, acting_quantiles: 8, head_hidden: [512]}
network: {hidden: []}
