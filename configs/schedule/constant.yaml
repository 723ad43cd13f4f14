# Always start
name: constant
start: 0.1
