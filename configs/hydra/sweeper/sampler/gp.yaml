# Gaussian process with expected improvement
name: gp
seed: 0
n_startup_trials: 10
