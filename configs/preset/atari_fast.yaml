# @package _global_
# rlrun's own recipe for any Atari game, with sticky actions, sized for two cores
# It is death-aware, dueling DQN on 42x42 frames, whose pixels are standardized. In training, a lost
# life ends a return and counts as a death. Scores are of whole games. Published score: none.
defaults:
  - _self_
  - override /algo: qdu
  - override /env: pong
  - override /tuned/suite: null
  - override /tuned/env: null

train: {steps: 1_400_000, checkpoint_every: 200_000}
eval: {every: 0, episodes: 20, epsilon: 0.001}
# Two updates take one core as long as 28 steps take the other.
env: {num_envs: 28, frame_size: 42, sticky: 0.25, life_loss: true}
algo:
  death: life_loss
  gamma: 0.98
  n_step: 5
  dueling: true
  lr: 1e-3
  lr_schedule: {name: linear, end: 0.0}
  optimizer: {eps: 1e-4}
  batch_size: 64
  learning_starts: 5_000
  update_every: 14
  target_every: 100
network: {hidden: [256], layer_norm: dense, layer_norm_affine: false, normalize: true}
buffer: {name: prioritized, capacity: 300_000, alpha: 0.3, beta: 0.0}
schedule: {end: 0.01, steps: 40_000}
