# The vehicle stops 10 m short of a child of 0.9 m who stands in its lane and is never in the picture.
duration: 59
speed: [[0, 12], [48, 12], [54, 0]]
camera: {rate: 5}
traffic: {parked: 45, oncoming: 30, pedestrians: 100}
actors:
  - {kind: child, height: 0.9, x: 622, y: -0.4, heading: 90}
faults:
  missed: {kind: invisible, actors: child}
expectations:
  healthy: {at_least: 15, start: 42, end: 45}
  ends_at_the_child: {below: 11, start: 54}
