# @package _global_
defaults: [pong, _self_]
train: {steps: 540_000}
algo:
  lr: 1.5e-3
  optimizer: {eps: 1e-4}
  batch_size: 64
  clip_norm: null
  learning_starts: 5_000
  update_every: 16
  target_every: 100
buffer: {name: prioritized, capacity: 100_000, alpha: 0.5, beta: 0.0}
