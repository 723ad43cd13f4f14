# @package _global_
defaults: [/tuned/shared/q_atari, _self_]
