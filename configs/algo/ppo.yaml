# @package _global_
# Proximal policy optimization, for every kind of action
defaults:
  - /family: policy_gradient
  - _self_
  - optional /tuned/suite: ppo/${suite}
  - optional /tuned/env: ppo/${env}

algo:
  _target_: rlrun.algos.ppo.PPO
