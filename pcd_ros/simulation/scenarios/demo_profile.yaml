# The drive from which `pcd demo` makes its profile: another street, clear and then in the same rain.
duration: 52
seed: 1
speed: 13
camera: {rate: 2.5}
lidar: {field_of_view: 60}
radar: {rate: 0}
traffic: {parked: 60, oncoming: 35, pedestrians: 100}
weather:
  rain: {kind: rain, start: 24, rate: 100}
