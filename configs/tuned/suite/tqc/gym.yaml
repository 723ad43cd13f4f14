# @package _global_
defaults: [/tuned/suite/sac/gym, _self_]
