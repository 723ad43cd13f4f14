# @package _global_
train: {steps: 80_000}
env: {num_envs: 16}
algo: {gamma: 0.997, updates: 4, n_step: 10, lr: 2e-3, lr_schedule: {end: 0.0}}
schedule: {end: 0.15, fraction: 0.15}
