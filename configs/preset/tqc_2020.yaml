# @package _global_
# Kuznetsov et al. 2020, Controlling Overestimation Bias with Truncated Mixture of Continuous Distributional Quantile Critics
# Published at 1M steps, by RL Baselines3 Zoo with two smaller critics: HalfCheetah 12,090, Hopper 3,754.
# Assumed: 2 dropped quantiles, the default of the authors' code; Hopper is better with 5. The
# temperature starts at 1.
# Departures: v5 envs. 10,000 random steps precede learning, as in the Zoo. The paper's runs are
# longer than 1M steps.
defaults:
  - _self_
  - override /algo: tqc
  - override /env: half_cheetah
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
  tau: 0.005
  critics: 5
  quantiles: 25
  dropped_quantiles: 2
  actor_hidden: [256, 256]
  critic_hidden: [512, 512, 512]
network: {hidden: [], activation: relu}
buffer: {capacity: 1_000_000}
