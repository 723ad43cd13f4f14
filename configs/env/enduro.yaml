# @package _global_
# Atari: Enduro
defaults: [atari, _self_]

env: {name: enduro, game: enduro}
