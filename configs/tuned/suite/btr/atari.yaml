# @package _global_
# The paper's learner and network, which need a GPU, on a fifth of its budget.
env: {num_envs: 64}
eval: {epsilon: 0.001}
algo:
  gamma: 0.997
  lr: 1e-4
  optimizer: {eps: 1.953125e-5}
  clip_norm: 10.0
  batch_size: 256
  learning_starts: 200_000
  update_every: 64
  target_every: 500
  head_hidden: [512]
network: {conv: [], residual: [32, 64, 64], spectral_norm: true, final_pool: true, hidden: []}
buffer: {capacity: 1_000_000}
schedule: {name: exponential, end: 0.01, fraction: 0.4}
