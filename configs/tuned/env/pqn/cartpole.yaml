# @package _global_
# Without replay, only random actions keep falls in the data once the policy is good.
train: {steps: 160_000}
algo: {gamma: 0.995, lr: 2e-3, reward_scale: 0.03}
network: {hidden: [64, 64]}
schedule: {end: 0.5, fraction: 0.1}
