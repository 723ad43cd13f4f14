# @package _global_
train: {steps: 600_000}
eval: {every: 100_000, episodes: 10}
