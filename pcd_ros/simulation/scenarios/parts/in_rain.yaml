# To add to another scenario, as in `ncap_cpna+in_rain`: heavy rain from the start.
weather:
  rain: {kind: rain, rate: 64}
