# The LiDAR falls silent for 8 s. The radar carries on, and could not tell that a person is being missed.
duration: 61
speed: 12
camera: {rate: 5}
traffic: {parked: 45, oncoming: 30, pedestrians: 100}
faults:
  cable: {kind: silent, sensor: lidar, start: 45, end: 53}
expectations:
  healthy: {at_least: 15, start: 42, end: 45}
  no_range_for_people: {class_name: pedestrian, below: 15, after: cable, within: 2}
  recovers: {at_least: 15, start: 58}
