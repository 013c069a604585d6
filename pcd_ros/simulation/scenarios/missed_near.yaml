# From 30 s on, half of the vehicles drop out of the picture once they are within 25 m. Farther ones are all in it.
duration: 60
speed: 12
camera: {rate: 5}
traffic: {parked: 60, oncoming: 25, pedestrians: 100}
faults:
  missed: {kind: invisible, actors: vehicle, share: 0.5, nearer_than: 25, start: 30}
expectations:
  healthy: {class_name: vehicle, at_least: 25, start: 27, end: 30}
  falls: {class_name: vehicle, below: 25, after: missed, within: 20}
