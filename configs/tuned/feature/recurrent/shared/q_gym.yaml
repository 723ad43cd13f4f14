# @package _global_
# An update costs the same for few sequences as for many, so batches are large and updates are few.
# Values are rarely linear in a recurrent state, so the head has a hidden layer.
env: {num_envs: 16}
algo:
  gamma: 0.99
  lr: 2e-3
  batch_size: 256
  update_every: 32
  updates: 2
  target_every: 25
  n_step: 5
  reward_unit: auto
  head_hidden: [256]
network: {hidden: [64], init: orthogonal, layer_norm: dense}
buffer: {sequence_length: 8, burn_in: 4}
