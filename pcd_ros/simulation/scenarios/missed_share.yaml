# From 45 s on, four in ten of the people and vehicles are never in the picture. The braking rule needs eight in ten.
duration: 75
speed: 12
camera: {rate: 5}
traffic: {parked: 45, oncoming: 30, pedestrians: 100}
faults:
  missed: {kind: invisible, share: 0.4, start: 45}
expectations:
  healthy: {at_least: 15, start: 42, end: 45}
  vehicles_fall: {class_name: vehicle, below: 10, after: missed, within: 25}
  people_fall: {class_name: pedestrian, below: 10, after: missed, within: 20}
