# After CPLA: an adult walks ahead in the lane at 5 km/h, and we come at 50 km/h. After 20 m they step aside.
extends: ncap
speed: 13.9
actors:
  - {kind: pedestrian, x: 140, speed: 1.39, starts_at: 46, travel: 20, then: [{heading: -90, speed: 1.39, travel: 5}]}
