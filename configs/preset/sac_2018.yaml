# @package _global_
# Haarnoja et al. 2018, Soft Actor-Critic Algorithms and Applications (learned temperature)
# Published at 1M steps, read off plots: Hopper about 3,250, HalfCheetah about 11,250.
# Assumed: the temperature starts at 1; 10,000 warm-up steps, as in the authors' code.
# Departures: v5 envs; PyTorch's default init. HalfCheetah's full budget is train.steps=3e6.
defaults:
  - _self_
  - override /algo: sac
  - override /env: hopper
  - override /tuned/suite: null
  - override /tuned/env: null

train: {steps: 1_000_000}
eval: {every: 10_000, episodes: 10}
env: {num_envs: 1}
algo:
  gamma: 0.99
  lr: 3e-4
  batch_size: 256
  learning_starts: 10_000
  update_every: 1
  target_every: 1
  tau: 0.005
  temperature: 1.0
  learn_temperature: true
  target_entropy: auto
network: {hidden: [256, 256], activation: relu}
buffer: {capacity: 1_000_000}
