# @package _global_
defaults: [/tuned/shared/q_pong, _self_]
env: {num_envs: 16}
algo: {handover: 512}
schedule: {start: 0.1, spread: 1.0}
