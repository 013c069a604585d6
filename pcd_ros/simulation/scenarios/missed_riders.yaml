# From 45 s on no cyclist is in the picture. They ride along the edge of the lane, and the vehicle overtakes them.
duration: 70
speed: 12
camera: {rate: 5}
traffic: {parked: 45, oncoming: 30, pedestrians: 100, cyclists: 60}
faults:
  missed: {kind: invisible, actors: cyclist, start: 45}
expectations:
  healthy: {at_least: 15, start: 42, end: 45}
  falls: {below: 20, after: missed, within: 18}
