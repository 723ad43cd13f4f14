# @package _global_
defaults: [/tuned/shared/critics_mujoco, _self_]
algo: {updates: 3, n_step: 5, temperature: 0.5, renorm_warmup: 20_000}
