# @package _global_
algo:
  rollout: 128
  epochs: 4
  gae_lambda: 0.95
buffer: {name: rollout}
