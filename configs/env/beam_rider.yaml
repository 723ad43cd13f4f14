# @package _global_
# Atari: Beam Rider
defaults: [atari, _self_]

env: {name: beam_rider, game: beam_rider}
