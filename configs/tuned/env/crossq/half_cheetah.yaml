# @package _global_
defaults: [/tuned/shared/critics_half_cheetah, _self_]
train: {steps: 480_000}
eval: {every: 60_000}
algo: {temperature: 0.2, renorm_warmup: 20_000}
network: {hidden: [192, 192]}
