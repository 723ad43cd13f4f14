# @package _global_
# A network fits values in the hundreds too coarsely to rank its actions, and then forgets late.
env: {num_envs: 8}
algo:
  lr: 1e-3
  lr_schedule: {name: linear, end: 0.0}
  batch_size: 128
  clip_norm: 10.0
  update_every: 32
  updates: 8
  target_every: 50
  n_step: 3
  reward_unit: auto_return
network: {hidden: [128, 128], normalize: true}
schedule: {end: 0.02, fraction: 0.2}
