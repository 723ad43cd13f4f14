# @package _global_
# Reference agent: death-aware DQN on Montezuma's Revenge
# Published score: none.
# Assumed: PyTorch's default initialization for the convolutions; 10 games at epsilon 0.01 every
# 1M steps as evaluation.
defaults:
  - shared/nature_frames
  - _self_
  - override /algo: qdu
  - override /env: montezuma
  - override /tuned/suite: null
  - override /tuned/env: null

train: {steps: 100_000_000}
eval: {every: 1_000_000, episodes: 10, epsilon: 0.01}
env: {num_envs: 12, life_loss: false, fire_reset: true}
algo:
  death: terminated
  death_weight: 1.0
  head_hidden: [512]
  gamma: 0.995
  lr: 1e-4
  batch_size: 512
  learning_starts: 120_000
  update_every: 48
  target_every: 500
network: {hidden: [], init: unit_norm}
buffer: {capacity: 200_000}
schedule: {name: linear, start: 1.0, end: 0.01, fraction: 0.1}
