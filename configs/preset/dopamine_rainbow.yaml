# @package _global_
# Castro et al. 2018, Dopamine: its JAX Rainbow, which is C51 with 3-step returns and priorities
# Published, training games at 2M, 10M and 200M frames: Pong -20.6, 12.4, 20.2; Breakout 4.5, 43.8, 122.
# Assumed: the published curves come from jax/agents/rainbow/configs/rainbow.gin.
# Departures: those in shared/dopamine.yaml. A loss above 100 gets the priority of 100.
defaults:
  - shared/dopamine
  - _self_
  - override /algo: rainbow
  - override /env: pong
  - override /tuned/suite: null
  - override /tuned/env: null

algo:
  atoms: 51
  v_min: -10.0
  v_max: 10.0
  n_step: 3
  double: false
  dueling: false
  noisy: 0.0
  lr: 6.25e-5
  optimizer: {name: adam, eps: 1.5e-4}
buffer: {name: prioritized, alpha: 0.5, beta: 0.5}
