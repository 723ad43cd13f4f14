# @package _global_
# PPO with a reward for novelty, from random network distillation
defaults:
  - /family: policy_gradient
  - _self_
  - optional /tuned/suite: ppo_rnd/${suite}
  - optional /tuned/env: ppo_rnd/${env}

algo:
  _target_: rlrun.algos.ppo_rnd.PPORND
  intrinsic_gamma: 0.99
  intrinsic_coef: 1.0
  extrinsic_coef: 2.0
  predictor_fraction: 0.25
  predictor_hidden: [64, 64]
  target_hidden: [64]
  embedding_size: 32
