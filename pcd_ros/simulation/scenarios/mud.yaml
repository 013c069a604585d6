# When the road has emptied, mud covers the part of the lens that shows the lane ahead. A wiper takes it off.
duration: 61
speed: 12
camera: {rate: 5}
traffic: {parked: 45, oncoming: 30, pedestrians: 100, until: 550}
faults:
  mud: {kind: mud, area: [0.35, 0.35, 0.65, 0.8], start: 48, end: 55}
expectations:
  healthy: {at_least: 15, start: 42, end: 45}
  no_range: {below: 1, after: mud, within: 3}
  recovers: {at_least: 15, start: 58}
