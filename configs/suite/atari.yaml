# @package _global_
# Marks an env as an Atari game. `protocol/` and `tuned/suite/` follow the mark.
