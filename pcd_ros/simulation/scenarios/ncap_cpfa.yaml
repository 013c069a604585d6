# After CPFA: an adult crosses at 8 km/h from 6 m on the far side.
extends: ncap
actors:
  - {kind: runner, x: 150, y: 6, heading: -90, speed: 2.22, starts_at: 116, travel: 11}
