# From 45 s on nothing beyond 25 m is in the picture, which otherwise looks as before.
duration: 75
speed: 12
camera: {rate: 5}
traffic: {parked: 45, oncoming: 30, pedestrians: 100}
faults:
  missed: {kind: invisible, farther_than: 25, start: 45}
expectations:
  healthy: {class_name: vehicle, at_least: 27, start: 42, end: 45}
  falls: {class_name: vehicle, below: 27, after: missed, within: 7}
  keeps_the_rest: {class_name: vehicle, at_least: 12, start: 70}
