# @package _global_
# Atari: Freeway
defaults: [atari, _self_]

env: {name: freeway, game: freeway}
