# Replay in which every transition is equally likely
name: uniform
