# @package _global_
# Dithering seldom swings high enough to find the goal, so random actions are repeated.
train: {steps: 60_000}
env: {num_envs: 16}
algo: {lr: 2e-3, target_every: 100}
network: {hidden: [64, 64]}
schedule: {start: 1.0, end: 0.02, fraction: 0.3, persistence: 0.8}
