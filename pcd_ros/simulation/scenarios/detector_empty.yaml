# From 45 s on the detector sends only empty arrays. The detections are scripted.
duration: 57
speed: 12
camera: {rate: 5}
traffic: {parked: 45, oncoming: 30, pedestrians: 100}
detector: {}
faults:
  dead: {kind: empty, start: 45}
expectations:
  healthy: {at_least: 15, start: 42, end: 45}
  no_range: {below: 10, after: dead, within: 5}
