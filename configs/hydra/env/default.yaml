# @package _global_
# A sweep's jobs run in parallel
defaults:
  - override /hydra/launcher: joblib
