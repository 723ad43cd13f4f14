# @package _global_
# Dabney et al. 2018, Distributional Reinforcement Learning with Quantile Regression
# Published, best checkpoint: Pong 21.0, Breakout 742, Montezuma's Revenge 0.
# Assumed: 200 quantiles (DQN Zoo has 201), and DQN Zoo's gradient norm of at most 10.
# Departures: those in shared/deepmind.yaml.
defaults:
  - shared/deepmind
  - _self_
  - override /algo: qr_dqn
  - override /env: pong
  - override /tuned/suite: null
  - override /tuned/env: null

eval: {epsilon: 0.001}
algo:
  quantiles: 200
  kappa: 1.0
  lr: 5e-5
  optimizer: {name: adam, eps: 3.125e-4}
  clip_norm: 10.0
  target_every: 2_500
