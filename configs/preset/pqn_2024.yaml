# @package _global_
# Gallici et al. 2024, Simplifying Deep Temporal Difference Learning (Atari)
# Published: CleanRL's PQN scores Pong 20.5 and Breakout 384.9 at 10M steps, with 8 envs.
# Assumed: nothing beyond the authors' config (mttga/purejaxql). As in EnvPool, a stack is padded
# with the episode's first frame.
# Departures: ALE's env rather than EnvPool, so a lost life ends the return but is followed by no
# no-op frames or FIRE, and a game presses FIRE before its no-ops rather than after them; the output
# layer has He initialization rather than Flax's default (LeCun normal), and no initializer is
# truncated; evaluation is periodic rather than in 8 envs beside training.
defaults:
  - shared/nature_frames
  - _self_
  - override /algo: pqn
  - override /env: pong
  - override /tuned/suite: null
  - override /tuned/env: null

train: {steps: 50_000_000, log_every: 40_960}
eval: {every: 1_000_000, episodes: 8, epsilon: 0.0}
env: {num_envs: 128, fire_reset: true, padding: repeat}
algo:
  rollout: 32
  epochs: 2
  batch_size: 128
  gamma: 0.99
  gae_lambda: 0.65
  lr: 2.5e-4
  optimizer: {name: radam}
  clip_norm: 10.0
network: {layer_norm: all, init: he}
schedule: {name: linear, start: 1.0, end: 0.001, fraction: 0.1}
