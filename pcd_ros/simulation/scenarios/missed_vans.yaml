# From 45 s on no van or truck is in the picture, while every car is. They are a sixth of the vehicles, so that the
# pool of all vehicles still meets the rule.
duration: 105
speed: 12
camera: {rate: 5}
traffic: {parked: 45, oncoming: 30, pedestrians: 100}
faults:
  missed: {kind: invisible, actors: [van, truck], start: 45}
expectations:
  healthy: {at_least: 15, start: 42, end: 45}
  falls: {class_name: vehicle, below: 10, after: missed, within: 55}
