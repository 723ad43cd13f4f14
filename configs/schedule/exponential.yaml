# From start to end by a constant factor a step
name: exponential
