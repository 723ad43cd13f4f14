# @package _global_
# Castro et al. 2018, Dopamine: its JAX DQN agent, with Adam and a squared error
# Published, training games at 2M, 10M and 200M frames: Pong -18.4, 1.1, 19.5; Breakout 7.1, 51.9, 199.
# Assumed: the published curves come from jax/agents/dqn/configs/dqn.gin.
# Departures: those in shared/dopamine.yaml.
defaults:
  - shared/dopamine
  - _self_
  - override /algo: dqn
  - override /env: pong
  - override /tuned/suite: null
  - override /tuned/env: null

algo:
  loss: mse
  lr: 6.25e-5
  optimizer: {name: adam, eps: 1.5e-4}
network: {init: xavier}
