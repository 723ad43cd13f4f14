# @package _global_
# Multi-step returns are part of this algorithm.
algo: {n_step: 3}
