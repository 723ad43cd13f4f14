# Search with Optuna (extra: optuna)
defaults:
  - sampler: tpe
  - _self_

n_trials: 20
n_jobs: null
direction: maximize
pruner: none
pruner_startup_trials: 4
pruner_warmup_steps: 0
storage: null
study_name: null
params: null
