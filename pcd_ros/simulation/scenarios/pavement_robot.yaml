# A delivery robot among people, with a camera and a depth sensor 0.5 m above the ground. See docs/pavement-robots.md.
length: 60
speed: 1.5
vehicle: {front: 0.4, rear: 0.4, width: 0.6}
camera: {position: [0.35, 0, 0.5], pitch: -12, field_of_view: 90, width: 640, height: 480}
lidar: {position: [0.35, 0.05, 0.5], beams: 96, lowest: -29, highest: 29, field_of_view: 87, step: 0.5, reach: 15}
radar: {rate: 0}
detector: {}
actors:  # people who stand or come toward it, and a child who is in its way until it has waited
  - {kind: pedestrian, x: 4, y: 2.2, heading: 90}
  - {kind: pedestrian, x: 6, y: -2.4, heading: 0}
  - {kind: pedestrian, x: 8, y: 3.2, heading: 180}
  - {kind: pedestrian, x: 10, y: -3.6, heading: 0}
  - {kind: child, x: 12, y: 2.2, heading: -90}
  - {kind: pedestrian, x: 14, y: -2.4, heading: -90}
  - {kind: pedestrian, x: 16, y: 3.2, heading: -90}
  - {kind: pedestrian, x: 18, y: -3.6, heading: -90}
  - {kind: pedestrian, x: 20, y: 2.2, heading: 90}
  - {kind: pedestrian, x: 22, y: -2.4, heading: 0}
  - {kind: child, x: 24, y: 3.2, heading: -90}
  - {kind: pedestrian, x: 26, y: -3.6, heading: 0}
  - {kind: pedestrian, x: 28, y: 2.2, heading: -90}
  - {kind: pedestrian, x: 30, y: -2.4, heading: -90}
  - {kind: pedestrian, x: 32, y: 3.2, heading: 0}
  - {kind: pedestrian, x: 34, y: -3.6, heading: -90}
  - {kind: child, x: 36, y: 2.2, heading: 180}
  - {kind: pedestrian, x: 38, y: -2.4, heading: 90}
  - {kind: pedestrian, x: 10, y: 1.2, heading: 180, speed: 1.3}
  - {kind: pedestrian, x: 24, y: -1.2, heading: 180, speed: 1.3}
  - {kind: pedestrian, x: 38, y: 1.2, heading: 180, speed: 1.3}
  - {kind: pedestrian, x: 52, y: -1.2, heading: 180, speed: 1.3}
  - {kind: pedestrian, x: 66, y: 1.2, heading: 180, speed: 1.3}
  - {kind: pedestrian, x: 80, y: -1.2, heading: 180, speed: 1.3}
  - {kind: pedestrian, x: 94, y: 1.2, heading: 180, speed: 1.3}
  - {kind: pedestrian, x: 108, y: -1.2, heading: 180, speed: 1.3}
  - {kind: child, height: 0.9, x: 52, heading: -90, then: [{speed: 1, travel: 3, stood: 2}]}
expectations:
  stops_in_time: {no_collision: true, least_gap: 0.3}
