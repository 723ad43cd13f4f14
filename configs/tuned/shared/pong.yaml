# @package _global_
# Small frames and a small network. Standardizing each pixel is what makes the ball stand out.
eval: {every: 0, episodes: 20}
env: {num_envs: 32, frame_size: 42}
algo:
  gamma: 0.98
  lr_schedule: {name: linear, end: 0.05}
network: {hidden: [256], layer_norm: dense, layer_norm_affine: false, normalize: true}
