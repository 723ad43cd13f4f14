# @package _global_
# Q(lambda) on many envs, without replay or a target network
defaults:
  - /family: on_policy
  - _self_
  - optional /tuned/suite: pqn/${suite}
  - optional /tuned/env: pqn/${env}

algo:
  _target_: rlrun.algos.pqn.PQN
  reward_scale: 1.0
  reward_unit: 1.0
  optimizer: {name: radam}
  clip_norm: 10.0
network: {layer_norm: all}
