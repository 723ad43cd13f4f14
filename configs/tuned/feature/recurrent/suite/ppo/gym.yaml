# @package _global_
# Without the entropy bonus, the policy becomes deterministic before its memory has formed.
env: {num_envs: 16}
algo:
  lr: 2e-3
  rollout: 32
  epochs: 5
  gae_lambda: 0.8
  entropy_coef: 0.03
  actor_hidden: [64]
network: {hidden: [64]}
