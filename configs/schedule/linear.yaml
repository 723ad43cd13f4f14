# From start to end in a straight line
name: linear
