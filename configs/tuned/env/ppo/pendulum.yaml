# @package _global_
train: {steps: 100_000}
eval: {every: 25_000}
env: {num_envs: 16}
algo: {gamma: 0.97, lr: 2e-3, epochs: 16}
