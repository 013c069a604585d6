# After CBNA: a cyclist crosses at 15 km/h from the near side.
extends: ncap
actors:
  - {kind: cyclist, x: 150, y: -11, heading: 90, speed: 4.17, starts_at: 116.7, travel: 24}
