# The three convolutions and 512 units of the Nature DQN paper
name: nature_cnn
crop: [0.0, 0.0]
conv: [[32, 8, 4], [64, 4, 2], [64, 3, 1]]
residual: []
hidden: [512]
layer_norm: none
