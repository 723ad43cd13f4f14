# @package _global_
# Atari: Ms. Pac-Man
defaults: [atari, _self_]

env: {name: ms_pacman, game: ms_pacman}
