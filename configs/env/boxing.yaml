# @package _global_
# Atari: Boxing
defaults: [atari, _self_]

env: {name: boxing, game: boxing}
