# @package _global_
# Atari: Q*bert
defaults: [atari, _self_]

env: {name: qbert, game: qbert}
