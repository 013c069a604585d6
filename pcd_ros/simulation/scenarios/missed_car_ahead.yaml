# The car 25 m ahead drops out of the picture for 8 s, while all other traffic stays in it.
duration: 61
speed: 12
camera: {rate: 5}
traffic: {parked: 45, oncoming: 30, pedestrians: 100}
actors:
  - {kind: hatchback, x: 27, speed: 12}
faults:
  missed: {kind: invisible, bearings: [-1, 1], nearer_than: 30, start: 45, end: 53}
expectations:
  healthy: {at_least: 27, start: 42, end: 45}
  ends_at_the_car: {below: 27, after: missed, within: 2}
  recovers: {at_least: 15, start: 58}
