# @package _global_
# Reference agent: Double DQN on vectors, with two tanh layers
# Published score: none.
# Assumed: dueling on, hidden [100, 100], replay 50,000, batch 100, gamma 0.99, exponential epsilon
# from 1 to 0.01 over 20,000 steps, 50,000 steps in all, and a target period that solves CartPole.
defaults:
  - _self_
  - override /algo: double_dqn
  - override /env: cartpole
  - override /tuned/suite: null
  - override /tuned/env: null

train: {steps: 50_000}
eval: {every: 5_000}
env: {num_envs: 1}
algo:
  dueling: true
  gamma: 0.99
  loss: mse
  lr: 5e-4
  clip_element: 1.0
  batch_size: 100
  learning_starts: ${.batch_size}
  update_every: 1
  target_every: 200
network: {hidden: [100, 100], activation: tanh}
buffer: {capacity: 50_000}
schedule: {name: exponential, start: 1.0, end: 0.01, steps: 20_000}
