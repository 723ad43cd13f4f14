# @package _global_
# Mnih et al. 2013, Playing Atari with Deep Reinforcement Learning
# Published: Pong 20, Breakout 168.
# Assumed, as in spragunr/deep_q_rl, since the paper gives none: lr, RMSProp's constants, gamma
# 0.95, initial weights from N(0, 0.01) and biases of 0.1, 100 warm-up steps, and 5M steps in all.
# Departures: the top 34 rows are dropped and the rest resized, where the paper resizes to 110x84
# and crops at an offset that it does not give; the frame skip is 4 on Space Invaders too.
defaults:
  - shared/nature_frames
  - _self_
  - override /algo: dqn
  - override /env: pong
  - override /tuned/suite: null
  - override /tuned/env: null

train: {steps: 5_000_000}
eval: {every: 50_000, episodes: 10, epsilon: 0.05}
env: {num_envs: 1, life_loss: false, max_pool: false, noops: 0, crop_top: 34, resize: bilinear}
algo:
  gamma: 0.95
  loss: mse
  lr: 2e-4
  optimizer: {name: rmsprop, alpha: 0.99, centered: false, eps: 1e-6, eps_inside_root: true}
  batch_size: 32
  learning_starts: 100
  update_every: 1
  target_every: 1  # no target network
network: {conv: [[16, 8, 4], [32, 4, 2]], hidden: [256], init: small_normal}
buffer: {capacity: 1_000_000}
schedule: {name: linear, start: 1.0, end: 0.1, steps: 1_000_000}
