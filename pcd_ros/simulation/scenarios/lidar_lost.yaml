# The LiDAR falls silent for 8 s. The radar carries on, and could not tell that a person is being missed.
duration: 46
speed: 12
camera: {rate: 5}
traffic: {parked: 60, oncoming: 25, pedestrians: 100}
faults:
  cable: {kind: silent, sensor: lidar, start: 30, end: 38}
expectations:
  healthy: {at_least: 15, start: 27, end: 30}
  no_range_for_people: {class_name: pedestrian, below: 15, after: cable, within: 2}
  recovers: {at_least: 15, start: 43}
