# @package _global_
# C51 with double Q, dueling, 3-step returns, prioritized replay and noisy layers
defaults:
  - /family: q_learning
  - _self_
  - optional /tuned/suite: rainbow/${suite}
  - optional /tuned/env: rainbow/${env}

algo:
  _target_: rlrun.algos.c51.C51
  atoms: 51
  v_min: auto
  v_max: auto
  double: true
  dueling: true
  n_step: 3
  noisy: 0.5
buffer: {name: prioritized, alpha: 0.5}
schedule: {start: 0.0, end: 0.0}
