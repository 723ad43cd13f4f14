# Dense layers alone; images are flattened
name: mlp
crop: [0.0, 0.0]
conv: []
residual: []
