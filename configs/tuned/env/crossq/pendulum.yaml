# @package _global_
defaults: [/tuned/shared/critics_pendulum, _self_]
