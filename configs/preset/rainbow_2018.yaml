# @package _global_
# Hessel et al. 2018, Rainbow: Combining Improvements in Deep Reinforcement Learning
# Published, best checkpoint: Pong 20.9, Breakout 417.5, Montezuma's Revenge 384.
# Noise starts at the paper's 0.5; its footnote suggests 0.1 on a CPU, and DQN Zoo uses that.
# Assumed, as in DQN Zoo: Adam's eps 1.5625e-4, a gradient norm of at most 10, priorities of at
# most 100, and 1 sample in 1,000 uniform.
# Departures: those in shared/deepmind.yaml. Evaluation is without noise. Unlike in DQN Zoo, the
# noise is not truncated at 2 standard deviations; the output layers have a mean bias; and both
# passes of the online network in an update share one noise sample.
defaults:
  - shared/deepmind
  - _self_
  - override /algo: rainbow
  - override /env: pong
  - override /tuned/suite: null
  - override /tuned/env: null

eval: {epsilon: 0.0}
algo:
  atoms: 51
  v_min: -10.0
  v_max: 10.0
  n_step: 3
  noisy: 0.5
  head_hidden: [512]
  lr: 6.25e-5
  optimizer: {name: adam, eps: 1.5625e-4}
  clip_norm: 10.0
  learning_starts: 20_000
  target_every: 2_000
network: {hidden: []}
buffer: {alpha: 0.5, beta: {start: 0.4, end: 1.0}, uniform_mix: 0.001}
schedule: {start: 0.0, end: 0.0}
