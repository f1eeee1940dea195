%YAML:1.0
---
image_width: 176
image_height: 120
M1: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 160., 0., 87.5, 0., 152., 59.5, 0., 0., 1. ]
D1: !!opencv-matrix
   rows: 1
   cols: 5
   dt: d
   data: [ -0.25, 0.0625, 0., 0., 0. ]
M2: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 156., 0., 90., 0., 150., 58., 0., 0., 1. ]
D2: !!opencv-matrix
   rows: 1
   cols: 5
   dt: d
   data: [ -0.125, 0., 0., 0., 0. ]
R: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 0.96, 0., 0.28, 0., 1., 0., -0.28, 0., 0.96 ]
T: !!opencv-matrix
   rows: 3
   cols: 1
   dt: d
   data: [ -0.125, 0., 0. ]
