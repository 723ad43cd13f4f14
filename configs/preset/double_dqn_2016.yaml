# @package _global_
# van Hasselt et al. 2016, Deep Reinforcement Learning with Double Q-learning (the tuned agent)
# Published, best checkpoint: Pong 20.9, Breakout 418.5, Montezuma's Revenge 0.
# Evaluation epsilon is the paper's 0.001; DQN Zoo uses 0.01. Assumed: the rest as in DQN Zoo.
# Departures: those in shared/deepmind.yaml.
defaults:
  - shared/deepmind
  - _self_
  - override /algo: double_dqn
  - override /env: pong
  - override /tuned/suite: null
  - override /tuned/env: null

eval: {epsilon: 0.001}
algo:
  shared_bias: true
  loss: huber
  lr: 2.5e-4
  optimizer: {name: rmsprop, alpha: 0.95, centered: true, eps: 9.765625e-6, eps_inside_root: true}
  target_every: 7_500
