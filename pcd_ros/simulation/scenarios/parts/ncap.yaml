# What the `ncap_` scenarios share: an empty road at 40 km/h. They follow Euro NCAP's tests of emergency braking, and
# make no claim of compliance. Each target is at 150 m. One that crosses is timed to meet a vehicle that holds its speed.
length: 190
speed: 11.1
expectations:
  stops_in_time: {no_collision: true, least_gap: 0.5}
  arrives: {longest_time: 60}
