# @package _global_
# The protocol and schedule of Dopamine's JAX agents: sticky actions, and no no-ops, FIRE or
# life-loss terminals. Dopamine's scores are of training games, so only the final model is evaluated.
# Departures of every preset that uses it:
# - ALE's own area resize replaces OpenCV's.
# - An update cannot sample the newest transition, since it runs while that step is emulated.
defaults: [nature_frames, _self_]

train: {steps: 50_000_000}
eval: {every: 0, episodes: 10, epsilon: 0.001}
env: {num_envs: 1, sticky: 0.25, noops: 0, life_loss: false}
algo:
  gamma: 0.99
  batch_size: 32
  learning_starts: 20_000
  update_every: 4
  updates: 1
  target_every: 2_000
network: {padding: same, init: fan_in}
buffer: {capacity: 1_000_000}
schedule: {name: linear, start: 1.0, end: 0.01, steps: 250_000, delay: "${algo.learning_starts}"}
