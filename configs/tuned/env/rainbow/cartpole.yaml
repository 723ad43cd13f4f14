# @package _global_
# With noisy layers alone, some seeds settle on a policy that drifts off the track.
defaults: [/tuned/shared/q_cartpole, _self_]
algo: {batch_size: 64, atoms: 51, head_hidden: [], noisy: 0.1}
schedule: {start: 1.0}
