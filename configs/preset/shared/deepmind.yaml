# @package _global_
# DeepMind's Atari protocol, as in its DQN Zoo. Departures of every preset that uses it:
# - ALE pools grayscale frames rather than RGB ones, and resizes by area rather than bilinearly.
# - A game starts after 0 to 29 no-op frames rather than 1 to 30.
# - An evaluation is a number of games rather than 500,000 frames.
defaults: [nature_frames, _self_]

train: {steps: 50_000_000}
eval: {every: 250_000, episodes: 30}
env: {num_envs: 1}
algo:
  gamma: 0.99
  batch_size: 32
  learning_starts: 50_000
  update_every: 4
  updates: 1
buffer: {capacity: 1_000_000}
schedule: {name: linear, start: 1.0, end: 0.01, steps: 1_000_000, delay: "${algo.learning_starts}"}
