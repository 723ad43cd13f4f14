# @package _global_
# Ape-X: DQN fed by actor processes, through one prioritized replay
defaults:
  - /family: q_learning
  - _self_
  - optional /tuned/suite: apex/${suite}
  - optional /tuned/env: apex/${env}

algo:
  _target_: rlrun.algos.apex.Apex
  loss: huber
  double: true
  dueling: true
  n_step: 3
  actors: 2
  actor_device: cpu
  handover: 256
  handover_episodes: false
  hold_ratio: true
  skip_key: null
buffer: {name: prioritized, beta: 0.4}
schedule: {name: ladder, start: 0.4}
