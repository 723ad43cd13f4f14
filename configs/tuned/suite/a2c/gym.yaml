# @package _global_
train: {steps: 200_000}
eval: {every: 20_000}
env: {num_envs: 16}
algo:
  lr: 2e-3
  lr_schedule: {name: linear}
  rollout: 8
  batch_size: 128
  normalize_reward: true
network: {normalize: true}
