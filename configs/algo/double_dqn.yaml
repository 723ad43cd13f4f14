# @package _global_
# DQN where the online network picks the next action
defaults: [dqn, _self_]

algo: {double: true}
