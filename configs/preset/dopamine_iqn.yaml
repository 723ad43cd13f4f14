# @package _global_
# Castro et al. 2018, Dopamine: its JAX IQN agent, with 3-step returns and uniform replay
# Published, training games at 2M, 10M and 200M frames: Pong -15.0, 14.0, 19.7; Breakout 14.1, 76.8, 91.5.
# Assumed: the published curves come from jax/agents/implicit_quantile/configs/implicit_quantile.gin.
# Departures: those in shared/dopamine.yaml. Greedy actions average 32 evenly spaced quantile levels
# rather than random ones. Each sample has its own levels, where Dopamine's batch shares them.
defaults:
  - shared/dopamine
  - _self_
  - override /algo: iqn
  - override /env: pong
  - override /tuned/suite: null
  - override /tuned/env: null

algo:
  quantiles: 64
  target_quantiles: 64
  acting_quantiles: 32
  cosines: 64
  kappa: 1.0
  n_step: 3
  head_hidden: [512]
  lr: 5e-5
  optimizer: {name: adam, eps: 3.125e-4}
network: {hidden: []}
