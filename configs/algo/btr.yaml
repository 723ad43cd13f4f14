# @package _global_
# Beyond The Rainbow: Munchausen IQN with dueling, noisy layers, 3-step returns and priorities
defaults:
  - /family: q_learning
  - _self_
  - optional /tuned/suite: btr/${suite}
  - optional /tuned/env: btr/${env}

algo:
  _target_: rlrun.algos.btr.BTR
  quantiles: 8
  target_quantiles: 8
  acting_quantiles: 8
  cosines: 64
  kappa: 1.0
  temperature: 0.03
  munchausen_scale: 0.9
  munchausen_clip: 1.0
  dueling: true
  n_step: 3
  noisy: 0.5
buffer: {name: prioritized, alpha: 0.2, beta: 0.0}
