# @package _global_
# Clark et al. 2025, Beyond The Rainbow: High Performance Deep Reinforcement Learning on a Desktop PC
# Published, evaluations at 10M, 20M and 200M frames: Pong 9.2, 19.0, 20.6; Breakout 173, 478, 602.
# The network has 2.91M parameters for 18 actions, not counting the sigmas of its noisy layers.
# On 84x84 frames, its adaptive max-pool to 6x6 equals final_pool.
# Assumed, as in the authors' code: no importance weights, and up to 30 no-ops.
# Departures: epsilon decays to 0.01 and stays there, where the authors turn it off after half of
# the run, in evaluation too. Greedy actions average 8 evenly spaced quantile levels rather than
# random ones. The Munchausen bonus reuses the loss's online pass. The cosines have the frequencies
# 1 to 64 rather than 0 to 63. Each update draws new noise and takes one power iteration. ALE's own
# area resize replaces OpenCV's.
defaults:
  - shared/nature_frames
  - _self_
  - override /algo: btr
  - override /env: pong
  - override /tuned/suite: null
  - override /tuned/env: null

train: {steps: 50_000_000}
eval: {every: 250_000, episodes: 100, epsilon: 0.01}
env: {num_envs: 64, sticky: 0.25, life_loss: false, padding: repeat}
algo:
  gamma: 0.997
  n_step: 3
  quantiles: 8
  target_quantiles: 8
  acting_quantiles: 8
  cosines: 64
  kappa: 1.0
  temperature: 0.03
  munchausen_scale: 0.9
  munchausen_clip: 1.0
  noisy: 0.5
  head_hidden: [512]
  lr: 1e-4
  optimizer: {name: adam, eps: 1.953125e-5}
  clip_norm: 10.0
  batch_size: 256
  learning_starts: 200_000
  update_every: 64
  updates: 1
  target_every: 500
network: {conv: [], residual: [32, 64, 64], spectral_norm: true, final_pool: true, hidden: []}
buffer: {capacity: 1_048_576, alpha: 0.2, beta: 0.0}
schedule: {name: exponential, start: 1.0, end: 0.01, decay: 0.9999995}
