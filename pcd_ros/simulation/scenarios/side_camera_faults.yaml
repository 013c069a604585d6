# The left camera is covered, and later falls silent. Only its own bearings may lose their range.
duration: 61
speed: 12
camera: {rate: 3}
cameras: {front: {}, left: {yaw: 50, field_of_view: 70}}
traffic: {parked: 45, oncoming: 30, pedestrians: 100}
lidar: {step: 0.3}
faults:
  covered: {kind: covered, camera: left, start: 45, end: 49}
  silent: {kind: silent, sensor: image, camera: left, start: 55}
expectations:
  ahead_is_unharmed: {at_least: 15, start: 42}
  healthy_left: {bearing: 50, class_name: pedestrian, at_least: 10, start: 42, end: 45}
  covered_left: {bearing: 50, below: 1, after: covered, within: 2}
  left_recovers: {bearing: 50, class_name: pedestrian, at_least: 10, start: 53, end: 55}
  silent_left: {bearing: 50, below: 1, after: silent, within: 2}
  nothing_behind: {bearing: 180, below: 1, start: 2}
