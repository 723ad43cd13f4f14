# @package _global_
# Every step is rewarded for its own speed, so a short horizon suffices, and is learned much sooner.
defaults: [critics_mujoco, _self_]
algo: {gamma: 0.98, n_step: 1}
