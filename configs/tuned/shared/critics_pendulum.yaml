# @package _global_
train: {steps: 10_000}
eval: {every: 2_500}
env: {num_envs: 4}
algo: {gamma: 0.98, lr: 3e-3, update_every: 4, updates: 2, n_step: 3}
network: {hidden: [64, 64]}
