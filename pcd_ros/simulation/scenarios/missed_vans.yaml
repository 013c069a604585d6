# From 45 s on no van or truck is in the picture, while every car is. The vehicle passes nine that are parked, among so
# many oncoming cars that the pool of all vehicles could hide them.
duration: 76
speed: 12
camera: {rate: 5}
traffic: {oncoming: 100, pedestrians: 60}
actors:
  - {kind: van, x: 620, y: -3.3}
  - {kind: truck, x: 655, y: -3.3}
  - {kind: van, x: 690, y: -3.3}
  - {kind: truck, x: 725, y: -3.3}
  - {kind: van, x: 760, y: -3.3}
  - {kind: truck, x: 795, y: -3.3}
  - {kind: van, x: 830, y: -3.3}
  - {kind: truck, x: 865, y: -3.3}
  - {kind: van, x: 900, y: -3.3}
faults:
  missed: {kind: invisible, actors: [van, truck], start: 45}
expectations:
  healthy: {class_name: vehicle, at_least: 15, start: 42, end: 45}
  falls: {class_name: vehicle, below: 10, after: missed, within: 29}
