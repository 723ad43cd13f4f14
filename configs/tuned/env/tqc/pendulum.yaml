# @package _global_
defaults: [/tuned/shared/critics_pendulum, _self_]
algo: {tau: 0.02}
