# The vehicle stops, and reverses until 6 m are left to a person who has crossed into its lane and whom the rear
# camera does not show.
duration: 44
speed: [[0, 12], [30, 12], [32, 0], [36, 0], [37, -1], [42, -1], [43, 0]]
camera: {rate: 3}
cameras: {front: {}, rear: {yaw: 180}}
traffic: {parked: 60, oncoming: 25, pedestrians: 100, since: -60, until: 345}
lidar: {step: 0.3}
actors:
  - {kind: pedestrian, x: 360, y: -8.4, heading: 90, speed: 0.2}
faults:
  missed: {kind: invisible, camera: rear, bearings: [170, -170], nearer_than: 20, start: 33}
expectations:
  healthy: {at_least: 15, start: 27, end: 30}
  healthy_behind: {bearing: 180, at_least: 15, start: 27, end: 30}
  ends_at_the_person: {below: 9, start: 42}
  ahead_is_unharmed: {bearing: 0, at_least: 15, start: 42}
