# @package _global_
# Reference agent: Ape-X whose actors send their transitions after each episode
# Published score: none. It is meant for your own env with flat observations: env=gym env.id=...
# A step whose info has a true `out_of_play` is not stored, unless it ends the episode.
# The learner and replay follow Horgan et al. 2018; see apex_2018 for what that leaves assumed.
# Assumed: 2 actors, hidden [256, 256], batch 64, learning from 1,000 steps, an update a step.
defaults:
  - shared/apex_learner
  - _self_
  - override /algo: apex
  - override /env: cartpole
  - override /tuned/suite: null
  - override /tuned/env: null

train:
  steps: null
  episodes: ${product:100,${algo.actors}}
eval: {every: 5_000}
env: {num_envs: 1}
algo:
  actors: 2
  handover: 100_000
  handover_episodes: true
  skip_key: out_of_play
  n_step: 1
  batch_size: 64
  learning_starts: 1_000
  update_every: 1
network: {hidden: [256, 256]}
schedule: {name: exponential, start: 0.9, end: 0.05, delay: 1_000, decay: 0.9999}
