# @package _global_
# Atari: Seaquest
defaults: [atari, _self_]

env: {name: seaquest, game: seaquest}
