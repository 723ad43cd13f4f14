# @package _global_
train: {steps: 32_000}
eval: {every: 16_000}
env: {num_envs: 16}
algo: {lr: 3e-3, rollout: 64}
