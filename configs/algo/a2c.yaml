# @package _global_
# Advantage actor-critic: one gradient step on each short rollout, for every kind of action
defaults:
  - /family: policy_gradient
  - _self_
  - optional /tuned/suite: a2c/${suite}
  - optional /tuned/env: a2c/${env}

# At a single update, PPO's ratio is 1 and its gradient is A2C's (Huang et al., 2022).
env: {num_envs: 8}
algo:
  _target_: rlrun.algos.ppo.PPO
  lr: 7e-4
  optimizer: {name: rmsprop, alpha: 0.99}
  rollout: 5
  epochs: 1
  batch_size: 40
  gae_lambda: 1.0
  normalize_advantage: none
