# On a bend at 20 m/s, the motorcycle 25 m ahead drops out of the picture. It is in the path, but not straight ahead.
duration: 53
speed: 20
camera: {rate: 5}
traffic: {parked: 45, oncoming: 30, pedestrians: 100}
bend: 250
actors:
  - {kind: motorcycle, x: 26, y: 0.3, speed: 20}
faults:
  missed: {kind: invisible, actors: motorcycle, start: 45}
expectations:
  healthy: {at_least: 27, start: 42, end: 45}
  ends_at_the_rider: {below: 27, after: missed, within: 2}
