# @package _global_
# Each state is learned apart, so a rollout must visit most of them before the policy narrows.
train: {steps: 300_000}
eval: {every: 30_000}
algo: {rollout: 512, epochs: 4, entropy_coef: 0.05}
