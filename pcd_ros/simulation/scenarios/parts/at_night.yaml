# To add to another scenario, as in `ncap_cpna+at_night`: no daylight, on a lit street.
street_lights: true
weather:
  night: {kind: darkness}
