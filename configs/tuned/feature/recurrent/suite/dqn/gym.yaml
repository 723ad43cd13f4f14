# @package _global_
algo: {loss: mse}
schedule: {end: 0.15, fraction: 0.15}
