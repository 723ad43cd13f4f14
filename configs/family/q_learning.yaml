# @package _global_
defaults: [off_policy, _self_]
algo:
  double: false
  dueling: false
  head_hidden: []
  noisy: 0.0
  shared_bias: false
  torso_gradient: 1.0
