/**:
  ros__parameters:
    camera_matrix: [160.0, 0.0, 87.5, 0.0, 152.0, 59.5, 0.0, 0.0, 1.0]
    distortion_coefficients: [-0.25, 0.0625, 0.0, 0.0, 0.0]
