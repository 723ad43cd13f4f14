# @package _global_
# Without the score's digits, what is learned at one score holds at every other.
# A long return reaches from the winning shot to its point.
# Two updates take one core as long as 28 steps take the other.
defaults: [/tuned/shared/q_pong, _self_]

train: {steps: 300_000}
env: {num_envs: 28}
algo: {update_every: 14, n_step: 12, lr: 1.2e-3, lr_schedule: {end: 0.0}}
network: {crop: [0.12, 0.02]}
schedule: {steps: 40_000}
