# @package _global_
# Each episode has one start and one goal, so more episodes help more than further updates do.
train: {steps: 120_000}
eval: {every: 30_000}
env: {num_envs: 8}
algo: {update_every: 8, n_step: 5}
