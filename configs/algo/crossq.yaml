# @package _global_
# SAC with batch renormalization and no target network, for bounded continuous actions
defaults:
  - /family: off_policy
  - _self_
  - optional /tuned/suite: crossq/${suite}
  - optional /tuned/env: crossq/${env}

algo:
  _target_: rlrun.algos.crossq.CrossQ
  lr: 1e-3
  optimizer: {beta1: 0.5}
  batch_size: 256
  critics: 2
  policy_delay: 3
  renorm_momentum: 0.01
  renorm_warmup: 100_000
  temperature: 1.0
  learn_temperature: true
  target_entropy: auto
  noise_correlation: 0.0
  actor_hidden: []
  critic_hidden: []
network: {hidden: [256, 256]}
buffer: {capacity: 1_000_000}
