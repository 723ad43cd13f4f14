# @package _global_
train: {steps: 10_000}
eval: {every: 2_500}
algo: {death: info, gamma: 0.95, n_step: 1, lr: 3e-3}
network: {normalize: false}
schedule: {end: 0.3}
