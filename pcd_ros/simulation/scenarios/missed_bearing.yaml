# From 30 s on nothing within 5 degrees of straight ahead is in the picture, although the lens looks clean.
duration: 55
speed: 12
camera: {rate: 5}
traffic: {parked: 60, oncoming: 25, pedestrians: 100}
faults:
  missed: {kind: invisible, bearings: [-5, 5], start: 30}
expectations:
  healthy: {class_name: vehicle, at_least: 40, start: 27, end: 30}
  falls: {class_name: vehicle, below: 40, after: missed, within: 10}
