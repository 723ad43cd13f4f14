# @package _global_
defaults: [on_policy, _self_]
algo:
  lr: 3e-4
  optimizer: {eps: 1e-5}
  clip_norm: 0.5
  clip: 0.2
  clip_value: null
  clip_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0, decay: null}
  value_coef: 0.5
  entropy_coef: 0.0
  normalize_advantage: minibatch
  normalize_reward: false
  share_torso: auto
  actor_hidden: []
  critic_hidden: []
  log_sigma: 0.0
  tanh_mean: false
  noise_correlation: 0.0
network: {activation: tanh, init: orthogonal}
