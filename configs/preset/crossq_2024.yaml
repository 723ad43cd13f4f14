# @package _global_
# Bhatt et al. 2024, CrossQ: Batch Normalization in Deep Reinforcement Learning for Greater Sample Efficiency and Simplicity
# Published at 1M steps, as run by the authors of SimbaV2: HalfCheetah 12,893, Hopper 2,467.
# Assumed, as in SB3-Contrib: each network's renormalization starts after 100,000 of its own updates.
# Departures: v5 envs; PyTorch's default init. The temperature shares the actor's optimizer, and so
# its beta1 of 0.5.
defaults:
  - _self_
  - override /algo: crossq
  - override /env: half_cheetah
  - override /tuned/suite: null
  - override /tuned/env: null

train: {steps: 1_000_000}
eval: {every: 10_000, episodes: 10}
env: {num_envs: 1}
algo:
  gamma: 0.99
  lr: 1e-3
  optimizer: {name: adam, beta1: 0.5}
  batch_size: 256
  learning_starts: 5_000
  update_every: 1
  critics: 2
  policy_delay: 3
  renorm_momentum: 0.01
  renorm_warmup: 100_000
  actor_hidden: [256, 256]
  critic_hidden: [2048, 2048]
network: {hidden: [], activation: relu}
buffer: {capacity: 1_000_000}
