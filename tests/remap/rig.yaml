version: 1
cameras:
  - {name: left, calibration: ros.yaml, yaw: -25}
  - {name: right, model: flat, fov: 70, yaw: 25, gain: 0.75}
