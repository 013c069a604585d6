# From 30 s on no runner is in the picture. Runners are half of the people on the pavement.
duration: 60
speed: 12
camera: {rate: 5}
traffic: {parked: 60, oncoming: 25, pedestrians: 60, runners: 60}
faults:
  missed: {kind: invisible, actors: runner, start: 30}
expectations:
  healthy: {at_least: 15, start: 27, end: 30}
  falls: {class_name: pedestrian, below: 10, after: missed, within: 20}
