# From 45 s on nothing within 5 degrees of straight ahead is in the picture, although the lens looks clean.
duration: 70
speed: 12
camera: {rate: 5}
traffic: {parked: 45, oncoming: 30, pedestrians: 100}
faults:
  missed: {kind: invisible, bearings: [-5, 5], start: 45}
expectations:
  healthy: {class_name: vehicle, at_least: 40, start: 42, end: 45}
  falls: {class_name: vehicle, below: 40, after: missed, within: 15}
