# @package _global_
# Atari: Montezuma's Revenge
defaults: [atari, _self_]

env: {name: montezuma, game: montezuma_revenge}
