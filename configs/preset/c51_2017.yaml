# @package _global_
# Bellemare et al. 2017, A Distributional Perspective on Reinforcement Learning
# Published, best checkpoint: Pong 20.9, Breakout 748, Montezuma's Revenge 0.
# Assumed, as in DQN Zoo: a gradient norm of at most 10, which Dopamine does not clip.
# Departures: those in shared/deepmind.yaml.
defaults:
  - shared/deepmind
  - _self_
  - override /algo: c51
  - override /env: pong
  - override /tuned/suite: null
  - override /tuned/env: null

eval: {epsilon: 0.001}
algo:
  atoms: 51
  v_min: -10.0
  v_max: 10.0
  lr: 2.5e-4
  optimizer: {name: adam, eps: 3.125e-4}
  clip_norm: 10.0
  target_every: 2_500
