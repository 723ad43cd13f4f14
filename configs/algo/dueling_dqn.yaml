# @package _global_
# DQN with separate value and advantage streams
defaults: [dqn, _self_]

algo: {dueling: true}
