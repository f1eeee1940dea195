%YAML:1.0
---
comment: "the lab\'s chessboard"
camera_matrix: !!opencv-matrix { rows:3, cols:3, dt:d, data:[ 160., 0., 87.5, 0., 152., 59.5, 0., 0., 1. ] }
distortion_coefficients: [ -0.25, 0.0625, 0., 0., 0. ]
