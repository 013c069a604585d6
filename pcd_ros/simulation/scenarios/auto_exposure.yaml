# When the road has emptied, night falls on a camera that holds its brightness. Nothing is known of the night.
duration: 61
speed: 12
camera: {rate: 5}
traffic: {parked: 45, oncoming: 30, pedestrians: 100, until: 550}
weather:
  night: {kind: darkness, start: 47, ramp: 8}
faults:
  exposure: {kind: auto_exposure}
expectations:
  healthy: {class_name: vehicle, at_least: 25, start: 42, end: 45}
  daytime_range_is_gone: {class_name: vehicle, below: 25, after: night, within: 11}
