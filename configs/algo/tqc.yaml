# @package _global_
# SAC with truncated quantile critics, for bounded continuous actions
defaults:
  - /family: off_policy
  - _self_
  - optional /tuned/suite: tqc/${suite}
  - optional /tuned/env: tqc/${env}

algo:
  _target_: rlrun.algos.tqc.TQC
  lr: 3e-4
  batch_size: 256
  critics: 2
  quantiles: 25
  dropped_quantiles: 2
  policy_delay: 1
  target_every: 1
  tau: 0.005
  temperature: 1.0
  learn_temperature: true
  target_entropy: auto
  noise_correlation: 0.0
  actor_hidden: []
  critic_hidden: []
network: {hidden: [256, 256]}
buffer: {capacity: 1_000_000}
