# @package _global_
defaults: [/tuned/shared/actor_critic_gym, _self_]
