# @package _global_
train: {steps: 300_000}
eval: {every: 50_000}
env: {num_envs: 16}
algo: {gamma: 0.995, gae_lambda: 0.97, lr: 2e-3, rollout: 256, epochs: 6, entropy_coef: 0.005}
