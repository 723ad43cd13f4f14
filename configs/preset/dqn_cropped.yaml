# @package _global_
# Reference agent: DQN on cropped frames, under the classic v0 protocol
# Published score: none. Evaluation is not specified; assumed: 10 greedy games every 250,000 steps.
# Also assumed: v0's cap of 10,000 steps a game.
# Departure: the resize is Pillow's bicubic, which smooths as it shrinks.
defaults:
  - shared/nature_frames
  - _self_
  - override /algo: dqn
  - override /env: pong
  - override /tuned/suite: null
  - override /tuned/env: null

train: {steps: null, episodes: 10_000, snapshot_episodes: 100}
eval: {every: 250_000, episodes: 10, max_steps: 10_000}
env:
  num_envs: 1
  max_steps: 10_000
  frame_skip: [2, 4]
  sticky: 0.25
  noops: 0
  fire_reset: false
  max_pool: false
  life_loss: false
  clip_reward: false
  crop_top: 50
  frame_size: 84
  resize: bicubic
  stack: 4
  padding: repeat
algo:
  gamma: 0.99
  loss: mse
  lr: 2.5e-4
  optimizer: {name: rmsprop, alpha: 0.95, eps: 1e-3, centered: false, eps_inside_root: false}
  batch_size: 32
  learning_starts: 50_000
  update_every: 4
  target_every: 2_500
buffer: {capacity: 1_000_000}
schedule: {name: linear, start: 1.0, end: 0.1, steps: 1_000_000, delay: "${algo.learning_starts}"}
