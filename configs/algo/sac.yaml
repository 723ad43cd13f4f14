# @package _global_
# Soft actor-critic, for bounded continuous actions
defaults:
  - /family: off_policy
  - _self_
  - optional /tuned/suite: sac/${suite}
  - optional /tuned/env: sac/${env}

algo:
  _target_: rlrun.algos.sac.SAC
  lr: 3e-4
  batch_size: 256
  target_every: 1
  tau: 0.005
  temperature: 1.0
  learn_temperature: true
  target_entropy: auto
  noise_correlation: 0.0
network: {hidden: [256, 256]}
buffer: {capacity: 1_000_000}
