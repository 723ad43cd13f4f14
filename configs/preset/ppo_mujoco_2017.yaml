# @package _global_
# Schulman et al. 2017, Proximal Policy Optimization Algorithms (MuJoCo)
# Published at 1M steps: Hopper 2,383 +- 272, HalfCheetah 1,443 +- 46 (CleanRL, on v4 envs).
# Assumed, from the authors' later code, as CleanRL does: normalized observations and rewards,
# a clipped value loss of 0.5 x half the squared error, a gradient norm of at most 0.5.
# Departures: lr falls to 0, as in that code; v5 envs; normalizers move once a rollout rather
# than each step; returns bootstrap through time limits; actions are rescaled from [-1, 1] to the
# env's bounds and then clipped, where CleanRL only clips (the same if those bounds are [-1, 1]).
defaults:
  - _self_
  - override /algo: ppo
  - override /env: hopper
  - override /tuned/suite: null
  - override /tuned/env: null

train: {steps: 1_000_000, log_every: 2_048}
eval: {every: 100_000, episodes: 20, sample: true}
env: {num_envs: 1}
algo:
  rollout: 2_048
  epochs: 10
  batch_size: 64
  gamma: 0.99
  gae_lambda: 0.95
  lr: 3e-4
  lr_schedule: {name: linear}
  optimizer: {eps: 1e-5}
  clip: 0.2
  clip_value: 0.2
  value_coef: 0.25
  entropy_coef: 0.0
  clip_norm: 0.5
  normalize_reward: true
  share_torso: false
  log_sigma: 0.0
network: {hidden: [64, 64], activation: tanh, init: orthogonal, normalize: true, normalize_clip: 10.0}
