# @package _global_
# Deep deterministic policy gradient: TD3 with one critic, no delay and no target noise
defaults: [td3, _self_]

algo: {critics: 1, policy_delay: 1, target_noise: 0.0}
