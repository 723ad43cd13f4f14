# @package _global_
# Schulman et al. 2017, Proximal Policy Optimization Algorithms (Atari)
# Published, last 100 training games: Pong 20.7, Breakout 274.8, Montezuma's Revenge 42.
# Assumed, from the authors' later code: the env's protocol, orthogonal init, Adam's eps, advantages
# normalized by minibatch, and a gradient norm of at most 0.5.
# Departures: the Nature CNN rather than the paper's smaller network; a lost life ends the return
# but does not press FIRE; 0 to 29 no-op frames start a game.
defaults:
  - shared/nature_frames
  - _self_
  - override /algo: ppo
  - override /env: pong
  - override /tuned/suite: null
  - override /tuned/env: null

train: {steps: 10_000_000}
eval: {every: 250_000, episodes: 10, sample: true}
env: {num_envs: 8, fire_reset: true}
algo:
  rollout: 128
  epochs: 3
  batch_size: 256
  gamma: 0.99
  gae_lambda: 0.95
  lr: 2.5e-4
  lr_schedule: {name: linear}
  optimizer: {eps: 1e-5}
  clip: 0.1
  clip_schedule: {name: linear}
  value_coef: 1.0
  entropy_coef: 0.01
  clip_norm: 0.5
  share_torso: true
network: {init: orthogonal}
