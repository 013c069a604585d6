# Town traffic with every kind of road user, on a bend, seen by a LiDAR whose sweeps take time.
duration: 40
speed: 11
bend: 400
camera: {rate: 5}
lidar: {sweep_time: 0.025, point_times: true}
traffic:
  {parked: 35, oncoming: 22, crossing: 7, pedestrians: 30, children: 15, runners: 10, cyclists: 25, motorcycles: 10, hedges: 25}
