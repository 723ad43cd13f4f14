# @package _global_
defaults: [/tuned/shared/q_acrobot, _self_]
