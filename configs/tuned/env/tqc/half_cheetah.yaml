# @package _global_
defaults: [/tuned/shared/critics_half_cheetah, _self_]
