# The vehicle stops 10 m short of a child of 0.9 m who stands in its lane and is never in the picture.
duration: 44
speed: [[0, 12], [33, 12], [39, 0]]
camera: {rate: 5}
traffic: {parked: 60, oncoming: 25, pedestrians: 100}
actors:
  - {kind: child, height: 0.9, x: 442, y: -0.4, heading: 90}
faults:
  missed: {kind: invisible, actors: child}
expectations:
  healthy: {at_least: 15, start: 27, end: 30}
  ends_at_the_child: {below: 11, start: 39}
