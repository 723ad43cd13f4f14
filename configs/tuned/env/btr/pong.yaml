# @package _global_
# For two cores: DQN's frames, torso and returns on Pong, under BTR's loss and a linear head.
# At gamma 0.98 actions differ little in value, so the soft policy needs a lower temperature.
defaults: [/tuned/shared/q_pong, _self_]

train: {steps: 300_000}
env: {num_envs: 28}
algo:
  update_every: 14
  n_step: 12
  lr: 1.2e-3
  lr_schedule: {end: 0.0}
  temperature: 0.01
  cosines: 16
  head_hidden: []
network: {crop: [0.12, 0.02], conv: auto, residual: [], spectral_norm: false, final_pool: false}
schedule: {name: linear, steps: 40_000}
