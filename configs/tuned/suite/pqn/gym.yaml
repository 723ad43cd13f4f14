# @package _global_
train: {steps: 300_000}
eval: {every: 30_000}
env: {num_envs: 16}
algo:
  lr: 1e-3
  lr_schedule: {name: linear}
  rollout: 32
  batch_size: 128
  gae_lambda: 0.9
  reward_scale: 0.1
  reward_unit: auto
network: {hidden: [128, 128], normalize: true}
schedule: {end: 0.1, fraction: 0.2}
