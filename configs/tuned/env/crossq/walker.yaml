# @package _global_
defaults: [/tuned/env/crossq/hopper, _self_]
