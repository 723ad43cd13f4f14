# @package _global_
env: {num_envs: 32}
eval: {epsilon: 0.001}
algo: {lr: 2.5e-4, rollout: 32, epochs: 2, batch_size: 128, gae_lambda: 0.65}
network: {init: he}
schedule: {end: 0.001}
