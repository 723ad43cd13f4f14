# @package _global_
algo:
  learning_starts: 1_000
  update_every: 1
  updates: 1
  target_every: 100
  tau: 1.0
  n_step: 1
  reward_unit: 1.0
