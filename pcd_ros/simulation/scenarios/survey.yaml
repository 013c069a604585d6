# The street on which `pcd drive --make-profile` and `pcd campaign` measure a detector: busy, with nothing in the path.
# It has only the classes that a range requires. A rider who passes a parked car can be taken for a missed vehicle.
duration: 60
speed: 13
traffic: {parked: 40, oncoming: 45, pedestrians: 110}
