# @package _global_
# The Huber loss would fit the median target, and so ignore rare rewards and random transitions.
algo: {loss: mse}
