# @package _global_
# Horgan et al. 2018, Distributed Prioritized Experience Replay
# Published at 22.8B frames: Pong 20.9, Breakout 800.9, Montezuma's Revenge 2,500.
# It has 360 actors, so give it a cluster.address, or a smaller algo.actors.
# Assumed, not checked against the paper: the target period counts updates; RMSProp's decay is 0.95
# and its eps inside the root; weights are pulled every 100 steps; a training game is capped at
# 12,500 steps; a lost life is no terminal; evaluation is 30 games with eps 0.00164.
# Departures: the ratio is held at an update per 658 steps (19 updates to 12,500 steps a second),
# where the paper's ran free; the loss is the whole squared error; the frames and starts of
# shared/deepmind.yaml; the cap of 12,500 steps also ends evaluation games, rather than 27,000.
defaults:
  - shared/nature_frames
  - shared/apex_learner
  - _self_
  - override /algo: apex
  - override /env: pong
  - override /tuned/suite: null
  - override /tuned/env: null

train: {steps: 5_700_000_000, checkpoint_every: 10_000_000, log_every: 500_000}
eval: {every: 50_000_000, episodes: 30, epsilon: 0.00164}
env: {num_envs: 1, max_steps: 12_500, life_loss: false}
algo:
  actors: 360
  handover: 100
  n_step: 3
  head_hidden: [512]
  batch_size: 512
  learning_starts: 50_000
  update_every: 658
network: {hidden: []}
schedule: {name: ladder, start: 0.4, spread: 7.0}
