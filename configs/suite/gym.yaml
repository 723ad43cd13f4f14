# @package _global_
# Marks an env as a Gymnasium one. `protocol/` and `tuned/suite/` follow the mark.
