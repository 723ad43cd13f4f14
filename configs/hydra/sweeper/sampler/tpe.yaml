# Tree-structured Parzen estimator
name: tpe
seed: 0
n_startup_trials: 10
