# @package _global_
defaults: [/tuned/suite/ppo/gym, _self_]
