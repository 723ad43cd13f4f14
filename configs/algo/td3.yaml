# @package _global_
# Twin delayed DDPG, for bounded continuous actions
defaults:
  - /family: off_policy
  - _self_
  - optional /tuned/suite: td3/${suite}
  - optional /tuned/env: td3/${env}

algo:
  _target_: rlrun.algos.td3.TD3
  lr: 3e-4
  batch_size: 256
  critics: 2
  policy_delay: 2
  target_every: ${.policy_delay}
  tau: 0.005
  action_noise: 0.1
  target_noise: 0.2
  target_noise_clip: 0.5
  noise_correlation: 0.0
  actor_hidden: []
  critic_hidden: []
network: {hidden: [256, 256]}
buffer: {capacity: 1_000_000}
