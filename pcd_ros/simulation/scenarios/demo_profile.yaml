# The drive from which `pcd demo` makes its profile: another street, clear and then in the same rain. It is crowded and
# fast, so that few pictures show many objects.
duration: 70
seed: 1
speed: 16
camera: {rate: 2.5}
lidar: {field_of_view: 60}
radar: {rate: 0}
traffic: {parked: 35, oncoming: 45, pedestrians: 150}
weather:
  rain: {kind: rain, start: 28, rate: 100}
