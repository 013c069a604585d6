# After CPNA: an adult crosses at 5 km/h from 4 m on the near side.
extends: ncap
actors:
  - {kind: pedestrian, x: 150, y: -4, heading: 90, speed: 1.39, starts_at: 114, travel: 12}
