# @package _global_
# The Huber loss would underweight rare falls.
defaults: [/tuned/shared/q_cartpole, _self_]
algo: {loss: mse, reward_unit: 32.0}
