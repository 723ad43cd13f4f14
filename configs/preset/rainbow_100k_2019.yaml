# @package _global_
# van Hasselt et al. 2019, When to use parametric models in RL? (data-efficient Rainbow)
# Published, by a second-hand table: Pong -19.3, Breakout 1.9.
# Assumed, as in Kaixhin/Rainbow and Dopamine: noise that starts at 0.1, and 100 evaluation games.
# Departures: ALE's grayscale pooling, area resize and 0 to 29 no-op frames; evaluation is
# without noise.
defaults:
  - shared/nature_frames
  - _self_
  - override /algo: rainbow
  - override /env: pong
  - override /tuned/suite: null
  - override /tuned/env: null

train: {steps: 100_000}
eval: {every: 0, episodes: 100, epsilon: 0.001}
env: {num_envs: 1}
algo:
  atoms: 51
  v_min: -10.0
  v_max: 10.0
  gamma: 0.99
  n_step: 20
  noisy: 0.1
  head_hidden: [256]
  lr: 1e-4
  optimizer: {name: adam, eps: 1.5e-4}
  clip_norm: 10.0
  batch_size: 32
  learning_starts: 1_600
  update_every: 1
  target_every: 2_000
network: {conv: [[32, 5, 5], [64, 5, 5]], hidden: []}
buffer: {capacity: 100_000, alpha: 0.5, beta: {start: 0.4, end: 1.0}}
