# Four cameras and a LiDAR that sees all around. The vehicle drives through town, stops and reverses.
duration: 40
speed: [[0, 10], [26, 10], [30, 0], [32, 0], [34, -3]]
camera: {rate: 5, width: 640, height: 360}
cameras:
  front: {}
  left: {yaw: 75, field_of_view: 100}
  right: {yaw: -75, field_of_view: 100}
  rear: {yaw: 180, field_of_view: 70}
lidar: {step: 0.3}
traffic: {parked: 50, oncoming: 25, pedestrians: 50, cyclists: 15, hedges: 20, since: -100}
