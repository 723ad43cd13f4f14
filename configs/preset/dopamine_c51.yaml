# @package _global_
# Castro et al. 2018, Dopamine: its JAX C51 agent
# Published, training games at 2M, 10M and 200M frames: Pong -20.9, -12.7, 18.5; Breakout 2.3, 23.7, 314.
# Assumed: the published curves come from jax/agents/rainbow/configs/c51.gin.
# Departures: those in shared/dopamine.yaml.
defaults:
  - shared/dopamine
  - _self_
  - override /algo: c51
  - override /env: pong
  - override /tuned/suite: null
  - override /tuned/env: null

algo:
  atoms: 51
  v_min: -10.0
  v_max: 10.0
  lr: 2.5e-4
  optimizer: {name: adam, eps: 3.125e-4}
