# Independent random samples
name: random
seed: 0
