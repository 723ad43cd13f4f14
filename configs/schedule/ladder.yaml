# A fixed value for each env, from start down to start^(1 + spread)
name: ladder
start: 0.4
