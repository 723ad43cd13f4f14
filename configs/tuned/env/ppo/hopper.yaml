# @package _global_
defaults: [/tuned/shared/ppo_mujoco, _self_]
