# The car 25 m ahead drops out of the picture for 8 s, while all other traffic stays in it.
duration: 46
speed: 12
camera: {rate: 5}
traffic: {parked: 60, oncoming: 25, pedestrians: 100}
actors:
  - {kind: hatchback, x: 27, speed: 12}
faults:
  missed: {kind: invisible, bearings: [-1, 1], nearer_than: 30, start: 30, end: 38}
expectations:
  healthy: {at_least: 27, start: 27, end: 30}
  ends_at_the_car: {below: 27, after: missed, within: 2}
  recovers: {at_least: 15, start: 43}
