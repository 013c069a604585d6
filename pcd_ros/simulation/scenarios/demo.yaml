# What `pcd demo` drives: a town street at 50 km/h. A cloudburst sets in, and farther on somebody stands in the lane.
length: 190
speed: [[0, 0], [0.1, 13.9]]
camera: {rate: 4}
traffic: {parked: 55, oncoming: 35, pedestrians: 40, hedges: 20}
actors:
  - {kind: pedestrian, x: 180, heading: 90, then: [{stood: 1, speed: 1.5, travel: 9}]}
weather:
  rain: {kind: rain, start: 8, ramp: 2, rate: 100}
