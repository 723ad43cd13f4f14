# @package _global_
defaults: [/tuned/suite/dqn/gym, _self_]
# The Huber loss would underweight the large errors of a rarely reached goal.
algo: {loss: mse}
