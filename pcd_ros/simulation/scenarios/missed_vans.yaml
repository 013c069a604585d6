# From 30 s on no van or truck is in the picture, while every car is. They are a sixth of the vehicles, so that the
# pool of all vehicles still meets the rule.
duration: 100
speed: 12
camera: {rate: 5}
traffic: {parked: 60, oncoming: 25, pedestrians: 100}
faults:
  missed: {kind: invisible, actors: [van, truck], start: 30}
expectations:
  healthy: {at_least: 15, start: 27, end: 30}
  falls: {class_name: vehicle, below: 10, after: missed, within: 60}
