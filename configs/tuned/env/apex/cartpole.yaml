# @package _global_
train: {steps: 80_000}
algo: {loss: mse, gamma: 0.997, updates: 4, n_step: 10, lr: 2e-3, reward_unit: auto}
