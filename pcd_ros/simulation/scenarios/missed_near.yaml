# From 45 s on, half of the vehicles drop out of the picture once they are within 25 m. Farther ones are all in it.
duration: 75
speed: 12
camera: {rate: 5}
traffic: {parked: 45, oncoming: 30, pedestrians: 100}
faults:
  missed: {kind: invisible, actors: vehicle, share: 0.5, nearer_than: 25, start: 45}
expectations:
  healthy: {class_name: vehicle, at_least: 25, start: 42, end: 45}
  falls: {class_name: vehicle, below: 25, after: missed, within: 20}
