# From 45 s on no runner is in the picture. Runners are half of the people on the pavement.
duration: 75
speed: 12
camera: {rate: 5}
traffic: {parked: 45, oncoming: 30, pedestrians: 60, runners: 60}
faults:
  missed: {kind: invisible, actors: runner, start: 45}
expectations:
  healthy: {at_least: 15, start: 42, end: 45}
  falls: {class_name: pedestrian, below: 10, after: missed, within: 20}
