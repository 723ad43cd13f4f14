# @package _global_
# The frames, starts and network that the Atari papers share.
env:
  max_steps: 27_000
  clip_reward: true
  life_loss: true
  stack: 4
  padding: zeros
  frame_size: 84
  sticky: 0.0
  frame_skip: 4
  max_pool: true
  noops: 30
  fire_reset: false
network:
  conv: [[32, 8, 4], [64, 4, 2], [64, 3, 1]]
  hidden: [512]
  activation: relu
