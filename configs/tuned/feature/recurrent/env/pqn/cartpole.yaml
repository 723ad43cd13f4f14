# @package _global_
train: {steps: 300_000}
algo: {gamma: 0.99, reward_scale: 0.1}
schedule: {end: 0.1, fraction: 0.2}
