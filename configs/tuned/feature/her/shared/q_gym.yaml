# @package _global_
# Statistics of the real goals, which may be constant, would not fit the relabelled ones.
algo: {gamma: 0.95, n_step: 1, updates: 4, reward_unit: auto}
network: {normalize: false}
