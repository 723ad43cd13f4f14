# @package _global_
# Soft DQN with the log-policy added to the reward
defaults:
  - /family: q_learning
  - _self_
  - optional /tuned/suite: munchausen_dqn/${suite}
  - optional /tuned/env: munchausen_dqn/${env}

algo:
  _target_: rlrun.algos.munchausen_dqn.MunchausenDQN
  loss: huber
  temperature: 0.03
  munchausen_scale: 0.9
  munchausen_clip: 1.0
