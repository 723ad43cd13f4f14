# @package _global_
# A shorter horizon would miss a slow drift, and random actions keep recoveries in the replay.
train: {steps: 80_000}
env: {num_envs: 16}
algo: {gamma: 0.997, updates: 4, n_step: 10, lr: 2e-3}
network: {hidden: [64, 64]}
schedule: {end: 0.15, fraction: 0.15}
