# From 30 s on the detector fills each image with random boxes. The detections are scripted.
duration: 42
speed: 12
camera: {rate: 5}
traffic: {parked: 60, oncoming: 25, pedestrians: 100}
detector: {}
faults:
  flood: {kind: flood, start: 30}
expectations:
  healthy: {at_least: 15, start: 27, end: 30}
  no_range: {below: 10, after: flood, within: 5}
