# @package _global_
# Deep Q-learning, for discrete actions
defaults:
  - /family: q_learning
  - _self_
  - optional /tuned/suite: dqn/${suite}
  - optional /tuned/env: dqn/${env}

algo:
  _target_: rlrun.algos.dqn.DQN
  loss: huber
