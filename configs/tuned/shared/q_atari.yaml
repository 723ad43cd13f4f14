# @package _global_
env: {num_envs: 16}
eval: {epsilon: 0.001}
algo:
  lr: 1e-4
  batch_size: 32
  optimizer: {eps: 1.5e-4}
  clip_norm: 10.0
  learning_starts: 20_000
  update_every: 4
  target_every: 500
  n_step: 3
buffer: {capacity: 500_000}
schedule: {end: 0.01, fraction: 0.05}
