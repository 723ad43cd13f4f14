# @package _global_
# Consecutive steps are correlated, so a minibatch takes short sequences from many envs.
env: {num_envs: 32}
algo: {lr: 2e-3, batch_size: 256, gae_lambda: 0.8}
network: {hidden: [64], init: orthogonal, activation: tanh}
buffer: {sequence_length: 8}
