# From 30 s on no cyclist is in the picture. They ride along the edge of the lane, and the vehicle overtakes them.
duration: 55
speed: 12
camera: {rate: 5}
traffic: {parked: 60, oncoming: 25, pedestrians: 100, cyclists: 60}
faults:
  missed: {kind: invisible, actors: cyclist, start: 30}
expectations:
  healthy: {at_least: 15, start: 27, end: 30}
  falls: {below: 20, after: missed, within: 18}
