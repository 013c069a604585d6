# When the road has emptied, mud covers the part of the lens that shows the lane ahead. A wiper takes it off.
duration: 46
speed: 12
camera: {rate: 5}
traffic: {parked: 60, oncoming: 25, pedestrians: 100, until: 370}
faults:
  mud: {kind: mud, area: [0.35, 0.35, 0.65, 0.8], start: 33, end: 40}
expectations:
  healthy: {at_least: 15, start: 27, end: 30}
  no_range: {below: 1, after: mud, within: 3}
  recovers: {at_least: 15, start: 43}
