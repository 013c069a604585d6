# The vehicle stops, and reverses until 6 m are left to a person who has crossed into its lane and whom the rear
# camera does not show.
duration: 59
speed: [[0, 12], [45, 12], [47, 0], [51, 0], [52, -1], [57, -1], [58, 0]]
camera: {rate: 3}
cameras: {front: {}, rear: {yaw: 180}}
traffic: {parked: 45, oncoming: 30, pedestrians: 100, since: -60, until: 525}
lidar: {step: 0.3}
actors:
  - {kind: pedestrian, x: 540, y: -11.4, heading: 90, speed: 0.2}
faults:
  missed: {kind: invisible, camera: rear, bearings: [170, -170], nearer_than: 20, start: 48}
expectations:
  healthy: {at_least: 15, start: 42, end: 45}
  healthy_behind: {bearing: 180, at_least: 15, start: 42, end: 45}
  ends_at_the_person: {below: 9, start: 56, end: 57}
  stays_short_behind: {bearing: 180, below: 9, start: 57}
  ahead_is_unharmed: {bearing: 0, at_least: 15, start: 57}
