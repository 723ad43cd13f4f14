# @package _global_
env: {num_envs: 16}
algo: {batch_size: 80, entropy_coef: 0.01, value_coef: 0.25, optimizer: {eps_inside_root: true}}
eval: {sample: true}
network: {activation: relu}
