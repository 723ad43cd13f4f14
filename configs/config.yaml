# Later entries win, and the command line wins over all. docs/config.md explains every key.
defaults:
  - _self_
  - protocol: ${suite}
  - algo: dqn
  - suite: gym
  - env: cartpole
  - preset: null
  - network: null
  - buffer: null
  - schedule: null

format_version: 2
seed: 0
device: auto
threads: auto
compile: auto
precision: auto
callbacks: []
logger: {}

train:
  steps: 100_000
  episodes: null
  stop_score: null
  budget_history: []
  init_from: null
  checkpoint_every: 50_000
  snapshot_episodes: 0
  log_every: 1_000
  video_every: 0
  watch: false

eval:
  every: 10_000
  episodes: 20
  max_steps: auto
  epsilon: 0.0
  sample: false

env:
  name: null
  id: null
  game: null
  num_envs: 1
  backend: auto
  num_workers: auto
  timeout: 600.0
  kwargs: {}
  wrappers: []
  action_mask: false
  exclude_observations: []
  info_keys: []
  max_steps: null
  clip_reward: false
  life_loss: false
  stack: 1
  padding: repeat
  frame_size: null
  crop_top: 0
  resize: area
  sticky: 0.0
  frame_skip: 1
  max_pool: false
  noops: 0
  fire_reset: false
  legacy_observations: false

algo:
  gamma: 0.99
  lr: 1e-3
  lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0, decay: null}
  batch_size: 64
  optimizer: {name: adam, eps: 1e-8, beta1: 0.9, alpha: 0.95, centered: false, eps_inside_root: false}
  clip_norm: null
  clip_element: null

network:
  name: auto
  _target_: null
  kwargs: {}
  crop: [0.0, 0.0]
  conv: auto
  padding: valid
  residual: []
  spectral_norm: false
  final_pool: false
  hidden: [64, 64]
  recurrent: none
  recurrent_size: 64
  activation: relu
  layer_norm: none
  layer_norm_affine: true
  init: default
  normalize: false
  normalize_floor: 1e-4
  normalize_clip: 10.0

buffer:
  name: uniform
  capacity: 100_000
  alpha: 0.6
  beta: {name: linear, start: 0.4, end: 1.0, steps: null, fraction: 1.0, delay: 0, decay: null}
  uniform_mix: 0.0
  relabel_fraction: 0.8
  goal_strategy: future
  sequence_length: 16
  burn_in: 8
  storage: auto

schedule:
  name: linear
  start: 1.0
  end: 0.05
  steps: null
  fraction: 0.1
  delay: 0
  decay: null
  spread: 7.0
  persistence: 0.0

cluster:
  address: null
