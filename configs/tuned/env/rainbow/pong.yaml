# @package _global_
defaults: [/tuned/shared/q_pong, _self_]
train: {steps: 450_000}
algo: {atoms: 31, v_min: -2.0, v_max: 2.0, head_hidden: []}
