# @package _global_
# A shorter horizon would miss a slow drift.
train: {steps: 100_000}
algo: {gamma: 0.995, lr: 3e-3, rollout: 16, batch_size: 256, entropy_coef: 0.01}
