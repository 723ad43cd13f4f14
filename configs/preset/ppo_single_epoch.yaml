# @package _global_
# Reference agent: PPO with one pass over each rollout, discrete or continuous
# Published score: none. These values were never tuned, and may not solve MountainCarContinuous.
defaults:
  - _self_
  - override /algo: ppo
  - override /env: mountain_car_continuous
  - override /tuned/suite: null
  - override /tuned/env: null

train: {steps: 12_800_000, log_every: 6_400, checkpoint_every: 128_000}
eval: {every: "${algo.rollout}", episodes: 1, sample: true}
env: {num_envs: 1}
algo:
  rollout: 640
  batch_size: 64
  epochs: 1
  gamma: 0.99
  gae_lambda: 0.95
  normalize_advantage: rollout
  clip: 0.3
  clip_value: 0.3
  value_coef: 0.25
  entropy_coef: 0.0
  lr: 1e-4
  optimizer: {eps: 1e-8}
  clip_norm: 0.5
  share_torso: false
  actor_hidden: [128]
  tanh_mean: true
  log_sigma: null
network: {hidden: [128, 128], activation: relu, init: default}
