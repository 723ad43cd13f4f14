# @package _global_
# Distributional DQN over sampled quantile levels
defaults:
  - /family: q_learning
  - _self_
  - optional /tuned/suite: iqn/${suite}
  - optional /tuned/env: iqn/${env}

algo:
  _target_: rlrun.algos.iqn.IQN
  quantiles: 64
  target_quantiles: 64
  acting_quantiles: 32
  cosines: 64
  kappa: 1.0
