# @package _global_
# Gymnasium envs run as they are: the defaults of config.yaml.
