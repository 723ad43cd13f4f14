# @package _global_
defaults: [/tuned/shared/critics_mujoco, _self_]
