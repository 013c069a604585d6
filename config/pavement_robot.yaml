# A delivery robot among people. docs/pavement-robots.md says how to set each value.
/**:
  ros__parameters:
    required_classes: [pedestrian]
    reference:
      path_width: 0.9
      max_range: 12.0
    envelope:
      bumper_offset: 0.4
      deceleration: 1.5
      reaction_time: 0.3
      creep_speed: 0.5
