# @package _global_
# Death-aware DQN: greedy on the return minus the weighted death probability
defaults:
  - /family: q_learning
  - _self_
  - optional /tuned/suite: qdu/${suite}
  - optional /tuned/env: qdu/${env}

algo:
  _target_: rlrun.algos.qdu.QDU
  death_weight: 1.0
  death: terminated
  death_key: death
