# @package _global_
# A shorter horizon would miss a slow drift.
train: {steps: 100_000}
env: {num_envs: 16}
algo: {gamma: 0.995, rollout: 64, entropy_coef: 0.01}
