# @package _global_
defaults: [/tuned/shared/pong, _self_]
train: {steps: 1_000_000}
eval: {sample: false}
algo: {lr: 1.5e-3, rollout: 32, batch_size: 256, epochs: 4, clip: 0.2, gae_lambda: 0.9}
