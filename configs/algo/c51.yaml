# @package _global_
# Distributional DQN over evenly spaced atoms
defaults:
  - /family: q_learning
  - _self_
  - optional /tuned/suite: c51/${suite}
  - optional /tuned/env: c51/${env}

algo:
  _target_: rlrun.algos.c51.C51
  atoms: 51
  v_min: auto
  v_max: auto
