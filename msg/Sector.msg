# One class's range between two bearings, under the braking rule.
float64 right  # rad in base_frame, left positive
float64 left
string class_name
string camera          # the camera that gives this range; empty where none covers the sector
uint8 status           # a SafetyEnvelope status
float64 assured_range  # m
string limited_by      # what keeps the range from being longer
