# @package _global_
env: {num_envs: 8}
algo:
  lr: 2.5e-4
  lr_schedule: {name: linear}
  batch_size: 256
  clip: 0.1
  entropy_coef: 0.01
eval: {sample: true}
network: {activation: relu}
