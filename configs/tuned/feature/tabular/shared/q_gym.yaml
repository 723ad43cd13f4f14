# @package _global_
# An n-step return charges an action for the random actions after it, which hides a sparse goal.
# Each state must be visited, so the same number of updates is spread over twice the steps.
train: {steps: 200_000}
eval: {every: 20_000}
algo: {n_step: 1, updates: 4, reward_unit: auto}
