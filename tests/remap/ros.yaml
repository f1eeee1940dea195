image_width: 176
image_height: 120
camera_matrix: {rows: 3, cols: 3, data: [160, 0, 87.5, 0, 152, 59.5, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [-0.25, 0.0625, 0, 0, 0]}
