# @package _global_
# The learner and replay of the Ape-X paper.
algo:
  gamma: 0.99
  loss: mse
  lr: 6.25e-5
  optimizer: {name: rmsprop, alpha: 0.95, eps: 1.5e-7, centered: true, eps_inside_root: true}
  clip_norm: 40.0
  target_every: 2_500
buffer: {capacity: 2_000_000, alpha: 0.6, beta: 0.4}
