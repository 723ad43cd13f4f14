# The three residual stages and 256 units of the IMPALA paper
name: impala_cnn
crop: [0.0, 0.0]
conv: []
residual: [16, 32, 32]
hidden: [256]
layer_norm: none
