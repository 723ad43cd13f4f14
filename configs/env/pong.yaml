# @package _global_
# Atari: Pong
defaults: [atari, _self_]

env: {name: pong, game: pong}
