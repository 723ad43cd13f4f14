# @package _global_
# Distributional DQN by quantile regression
defaults:
  - /family: q_learning
  - _self_
  - optional /tuned/suite: qr_dqn/${suite}
  - optional /tuned/env: qr_dqn/${env}

algo:
  _target_: rlrun.algos.qr_dqn.QRDQN
  quantiles: 200
  kappa: 1.0
