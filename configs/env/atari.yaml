# @package _global_
# Any Atari game: env.game=NAME, as ALE spells it
defaults:
  - _self_
  - override /suite: atari

env:
  name: ${.game}
  game: ???
