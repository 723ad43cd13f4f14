# @package _global_
defaults: [/tuned/shared/q_gym, _self_]
algo: {quantiles: 8, target_quantiles: 8, acting_quantiles: 8, cosines: 16, head_hidden: [64]}
network: {hidden: [64]}
