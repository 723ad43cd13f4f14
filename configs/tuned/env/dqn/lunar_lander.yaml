# @package _global_
train: {steps: 180_000}
eval: {every: 90_000}
env: {num_envs: 32}
algo: {loss: mse, gamma: 0.995, lr: 2e-3, updates: 4, n_step: 5}
buffer: {capacity: 50_000}
schedule: {fraction: 0.05}
