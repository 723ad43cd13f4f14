# @package _global_
# Independent noise never reaches the goal, and the agent learns to save fuel instead.
train: {steps: 100_000}
algo: {gamma: 0.999, noise_correlation: 0.9}
