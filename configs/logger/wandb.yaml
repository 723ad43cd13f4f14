# @package logger.wandb
# Weights & Biases (extra: wandb)
project: null
entity: null
mode: null
name: null
group: null
tags: []
timeout: 20.0
