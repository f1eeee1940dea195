Camera.fx: 160
Camera.fy: 152
Camera.cx: 87.5
Camera.cy: 59.5
Camera.k1: -0.25
Camera.k2: 0.0625
Camera.p1: 0
Camera.p2: 0
