# The street on which `pcd drive --make-profile` and `pcd campaign` measure a detector: busy, with nothing in the path.
duration: 60
speed: 13
traffic: {parked: 40, oncoming: 45, pedestrians: 110, cyclists: 25}
