# @package _global_
# Atari: Breakout
defaults: [atari, _self_]

env: {name: breakout, game: breakout}
