# @package _global_
# Wang et al. 2016, Dueling Network Architectures for Deep Reinforcement Learning
# Published, best checkpoint: Pong 21.0, Breakout 345.3, Montezuma's Revenge 0.
# Assumed: lr 6.25e-5, which the paper gives only for its prioritized agent; that the clipped
# gradient is a batch mean's; and otherwise the tuned Double DQN, evaluation epsilon included.
# Departures: those in shared/deepmind.yaml.
defaults:
  - shared/deepmind
  - _self_
  - override /algo: dueling_dqn
  - override /env: pong
  - override /tuned/suite: null
  - override /tuned/env: null

eval: {epsilon: 0.001}
algo:
  double: true
  head_hidden: [512]
  torso_gradient: 0.7071067811865476
  loss: huber
  lr: 6.25e-5
  optimizer: {name: rmsprop, alpha: 0.95, centered: true, eps: 9.765625e-6, eps_inside_root: true}
  clip_norm: 10.0
  target_every: 7_500
network: {hidden: []}
