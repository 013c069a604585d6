"""The street across its width: y in metres to the left of the middle of the vehicle's lane."""

LANE = 3.5  # m; the vehicle keeps right, so the oncoming lane's middle is at y = LANE
# y on the right and on the left of the road.
CYCLING = (-1.6, 5.15)
BOLLARDS = (-2.3, 5.8)
PARKING = (-3.0, 6.5)
KERB = (-4.2, 7.7)
POLES = (-4.5, 8.0)
PAVEMENT = (-5.3, 8.8)
WALLS = (-6.4, 9.9)
HEDGES = (-7.2, 10.7)
