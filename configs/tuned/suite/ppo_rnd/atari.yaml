# @package _global_
env: {num_envs: 32}
algo:
  gamma: 0.999
  lr: 1e-4
  batch_size: 1_024
  clip: 0.1
  entropy_coef: 0.001
  predictor_fraction: 1.0
  predictor_hidden: [512, 512]
  target_hidden: []
  embedding_size: 512
eval: {sample: true}
network: {activation: relu}
