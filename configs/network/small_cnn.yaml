# Two light convolutions and 256 units, for frames of about 42x42
name: small_cnn
crop: [0.0, 0.0]
conv: [[16, 6, 3], [32, 3, 2]]
residual: []
hidden: [256]
