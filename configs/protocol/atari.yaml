# @package _global_
# The Nature paper's frames, starts and network, without its life-loss terminals.
train: {steps: 10_000_000, checkpoint_every: 100_000, log_every: 5_000}
eval: {every: 250_000, episodes: 10}
env:
  max_steps: 27_000
  clip_reward: true
  stack: 4
  padding: zeros
  frame_size: 84
  frame_skip: 4
  max_pool: true
  noops: 30
  fire_reset: true
network: {hidden: [512], normalize_floor: 0.016, normalize_clip: 5.0}
