# @package _global_
# Fujimoto et al. 2018, Addressing Function Approximation Error in Actor-Critic Methods
# Published, best average evaluation within 1M steps: HalfCheetah 9,637, Hopper 3,564, Walker2d 4,683.
# Assumed: 10,000 random steps, the paper's number for HalfCheetah and Ant. It takes 1,000 elsewhere.
# Departures: v5 envs. Updates follow each step from the end of the random steps, where the authors'
# first code runs an episode's updates after that episode.
defaults:
  - _self_
  - override /algo: td3
  - override /env: half_cheetah
  - override /tuned/suite: null
  - override /tuned/env: null

train: {steps: 1_000_000}
eval: {every: 5_000, episodes: 10}
env: {num_envs: 1}
algo:
  gamma: 0.99
  lr: 1e-3
  batch_size: 100
  learning_starts: 10_000
  update_every: 1
  critics: 2
  policy_delay: 2
  tau: 0.005
  action_noise: 0.1
  target_noise: 0.2
  target_noise_clip: 0.5
network: {hidden: [400, 300], activation: relu}
buffer: {capacity: 1_000_000}
