# @package _global_
# Only a long push finds the goal, so random actions are repeated.
env: {num_envs: 16}
algo: {updates: 4, lr: 2e-3}
network: {hidden: [64, 64]}
schedule: {start: 0.3, end: 0.002, fraction: 0.4, persistence: 0.95}
