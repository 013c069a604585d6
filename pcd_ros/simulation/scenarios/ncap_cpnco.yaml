# After CPNCO: a child crosses at 5 km/h from behind two parked cars.
extends: ncap
actors:
  - {kind: child, x: 150, y: -4, heading: 90, speed: 1.39, starts_at: 114, travel: 12}
  - {kind: hatchback, x: 146.7, y: -2.8}
  - {kind: suv, x: 141.2, y: -2.8}
