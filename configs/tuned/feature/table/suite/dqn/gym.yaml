# @package _global_
# Without hidden layers, the network is a table. An untried action keeps its value of 0, which
# under a cost on every step draws the policy to it. Hidden layers would lower all values together.
algo: {lr: 1e-2, batch_size: 256, updates: 2, target_every: 10, clip_norm: null}
network: {hidden: [], init: small_normal}
