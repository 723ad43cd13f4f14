# @package _global_
# Schaul et al. 2016, Prioritized Experience Replay (the proportional variant)
# Published, best checkpoint, from human starts: Pong 18.9, Breakout 371.6, Montezuma's Revenge 13.
# Assumed, as in DQN Zoo: the error is clipped after weighting, and 1 sample in 1,000 is uniform.
# Departures: those in shared/deepmind.yaml. Evaluation is from no-op starts.
defaults:
  - shared/deepmind
  - _self_
  - override /algo: double_dqn
  - override /env: pong
  - override /tuned/suite: null
  - override /tuned/env: null

eval: {epsilon: 0.01}
algo:
  shared_bias: true
  loss: huber_after_weight
  lr: 6.25e-5
  optimizer: {name: rmsprop, alpha: 0.95, centered: true, eps: 6.1035e-7, eps_inside_root: true}
  target_every: 7_500
buffer: {name: prioritized, alpha: 0.6, beta: {start: 0.4, end: 1.0}, uniform_mix: 0.001}
