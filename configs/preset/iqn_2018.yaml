# @package _global_
# Dabney et al. 2018, Implicit Quantile Networks for Distributional Reinforcement Learning
# Published, best checkpoint: Pong 21.0, Breakout 734.
# Assumed, as in DQN Zoo: 64 quantile levels for each purpose, learning from step 20,000, and no
# gradient clipping.
# Departures: those in shared/deepmind.yaml. Greedy actions average evenly spaced quantile levels
# rather than random ones.
defaults:
  - shared/deepmind
  - _self_
  - override /algo: iqn
  - override /env: pong
  - override /tuned/suite: null
  - override /tuned/env: null

eval: {epsilon: 0.001}
algo:
  quantiles: 64
  target_quantiles: 64
  acting_quantiles: 64
  cosines: 64
  kappa: 1.0
  head_hidden: [512]
  lr: 5e-5
  optimizer: {name: adam, eps: 3.125e-4}
  learning_starts: 20_000
  target_every: 2_500
network: {hidden: []}
