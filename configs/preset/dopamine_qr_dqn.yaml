# @package _global_
# Castro et al. 2018, Dopamine: its JAX QR-DQN agent, with 3-step returns and priorities
# Published, training games at 2M, 10M and 200M frames: Pong -14.7, 15.4, 19.6; Breakout 18.6, 38.3, 71.3.
# Assumed: the published curves come from jax/agents/quantile/configs/quantile.gin. That agent
# applies its importance weights to the logged loss and not to the gradient, so beta is 0.
# Departures: those in shared/dopamine.yaml.
defaults:
  - shared/dopamine
  - _self_
  - override /algo: qr_dqn
  - override /env: pong
  - override /tuned/suite: null
  - override /tuned/env: null

algo:
  quantiles: 200
  kappa: 1.0
  n_step: 3
  lr: 5e-5
  optimizer: {name: adam, eps: 3.125e-4}
buffer: {name: prioritized, alpha: 0.5, beta: 0.0}
