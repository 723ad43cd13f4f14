# @package _global_
# Mnih et al. 2015, Human-level control through deep reinforcement learning
# Published, best checkpoint: Pong 18.9, Breakout 401.2, Montezuma's Revenge 0.
# Assumed: the target period is 10,000 steps, as in the authors' code. That code sums the batch's
# gradients and adds 0.01 inside RMSProp's root, which for a mean loss is 0.01 / 32^2.
# Departures: those in shared/deepmind.yaml. The first convolution is not padded.
defaults:
  - shared/deepmind
  - _self_
  - override /algo: dqn
  - override /env: pong
  - override /tuned/suite: null
  - override /tuned/env: null

eval: {epsilon: 0.05, max_steps: 4_500}
algo:
  loss: huber
  lr: 2.5e-4
  optimizer: {name: rmsprop, alpha: 0.95, centered: true, eps: 9.765625e-6, eps_inside_root: true}
  target_every: 2_500
schedule: {end: 0.1}
