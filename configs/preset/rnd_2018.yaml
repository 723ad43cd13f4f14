# @package _global_
# Burda et al. 2018, Exploration by Random Network Distillation
# Published: Montezuma's Revenge 8,152. CleanRL's one run of 2B steps reached 7,100.
# Assumed: 128 envs for 30,000 rollouts, which is 2B frames; the feed-forward policy of the authors'
# code, whose default is recurrent.
# Departures: the heads' hidden layers have no skip connection, and each value has its own. The third
# convolution's kernel is 3 rather than 4. The distillation networks use ReLU rather than leaky ReLU.
# Their observation statistics start from the first rollout rather than from 50 random ones. The
# time limit ends a trace, and returns bootstrap through it. Sticky actions are ALE's own.
defaults:
  - shared/nature_frames
  - _self_
  - override /algo: ppo_rnd
  - override /env: montezuma
  - override /tuned/suite: null
  - override /tuned/env: null

train: {steps: 491_520_000, checkpoint_every: 5_000_000, log_every: 100_000}
eval: {every: 10_000_000, episodes: 10, sample: true}
env: {num_envs: 128, max_steps: 4_500, sticky: 0.25, noops: 0, life_loss: false}
algo:
  gamma: 0.999
  intrinsic_gamma: 0.99
  gae_lambda: 0.95
  rollout: 128
  epochs: 4
  batch_size: 4_096
  lr: 1e-4
  optimizer: {name: adam, eps: 1e-8}
  clip_norm: null
  clip: 0.1
  value_coef: 0.5
  entropy_coef: 0.001
  normalize_advantage: none
  extrinsic_coef: 2.0
  intrinsic_coef: 1.0
  predictor_fraction: 0.25
  predictor_hidden: [512, 512]
  target_hidden: []
  embedding_size: 512
  actor_hidden: [448]
  critic_hidden: [448]
network: {hidden: [256, 448], init: orthogonal}
