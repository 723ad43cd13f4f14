# @package _global_
# Atari: Space Invaders
defaults: [atari, _self_]

env: {name: space_invaders, game: space_invaders}
