rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 4000000000
  files:
  - duration:
      nanoseconds: 4000000000
    message_count: 146
    path: envelope.mcap
    starting_time:
      nanoseconds_since_epoch: 1700000000000000000
  message_count: 146
  relative_file_paths:
  - envelope.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1700000000000000000
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 61
    topic_metadata:
      name: /pcd/samples
      offered_qos_profiles: ''
      serialization_format: cdr
      type: pcd_ros/msg/QualityReport
      type_description_hash: 
        RIHS01_15f7ccbd7039bd3ecd25151de723d1d08171c38b8b667ea2223700be63deb21e
  - message_count: 20
    topic_metadata:
      name: /pcd/image_health
      offered_qos_profiles: ''
      serialization_format: cdr
      type: pcd_ros/msg/ImageHealth
      type_description_hash: 
        RIHS01_8eb1c259b9dbcece79301cc82b6568bcbccf818a3494006d1abe84becf400133
  - message_count: 41
    topic_metadata:
      name: /pcd/envelope
      offered_qos_profiles: ''
      serialization_format: cdr
      type: pcd_ros/msg/SafetyEnvelope
      type_description_hash: 
        RIHS01_f8829507ec95926c6bcb32871e5fee4d297336eee5a4b3f27c5fdcac188ed783
  - message_count: 5
    topic_metadata:
      name: /diagnostics
      offered_qos_profiles: ''
      serialization_format: cdr
      type: diagnostic_msgs/msg/DiagnosticArray
      type_description_hash: 
        RIHS01_5a8a36efb05fb25070fa0fb3810290c0e6cd4862b54a8fb975a1ee8dc55a333e
  - message_count: 5
    topic_metadata:
      name: /pcd/coverage
      offered_qos_profiles: ''
      serialization_format: cdr
      type: pcd_ros/msg/Coverage
      type_description_hash: 
        RIHS01_fdfd60e10fedc395631c41c7eeba80775780590874579ef4884974b2d471dda5
  - message_count: 9
    topic_metadata:
      name: /pcd/markers
      offered_qos_profiles: ''
      serialization_format: cdr
      type: visualization_msgs/msg/MarkerArray
      type_description_hash: 
        RIHS01_86cb8800b6fb05b5eff1abd7a56f62a5641d3ae9a1c29e78e67e704f1d067dcf
  - message_count: 5
    topic_metadata:
      name: /pcd/model
      offered_qos_profiles: ''
      serialization_format: cdr
      type: pcd_ros/msg/QualityModel
      type_description_hash: 
        RIHS01_ccf9cde6e8cbcfdc337fa99f5e082be147f8ee8a2dec5b40a4d97839f95d9ca3
  version: 8
