# After CCRs: a car stands in the lane, and we come at 50 km/h. It drives off once we have stopped.
extends: ncap
speed: 13.9
actors:
  - {kind: hatchback, x: 152, then: [{stood: 2, speed: 15, acceleration: 3}]}
