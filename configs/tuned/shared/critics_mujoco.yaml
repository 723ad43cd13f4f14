# @package _global_
# Falling forward is a local optimum. A larger n_step and tau propagate its cost in fewer updates.
train: {steps: 240_000}
eval: {every: 40_000, episodes: 10}
env: {num_envs: 12}
algo:
  lr_schedule: {name: linear, end: 0.0}
  learning_starts: 6_000
  update_every: 12
  updates: 4
  n_step: 3
  tau: 0.02
