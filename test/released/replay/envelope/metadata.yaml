rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 2000000000
  files:
  - duration:
      nanoseconds: 2000000000
    message_count: 75
    path: envelope.mcap
    starting_time:
      nanoseconds_since_epoch: 1700000000000000000
  message_count: 75
  relative_file_paths:
  - envelope.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1700000000000000000
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 21
    topic_metadata:
      name: /pcd/samples
      offered_qos_profiles: ''
      serialization_format: cdr
      type: pcd_ros/msg/QualityReport
      type_description_hash: 
        RIHS01_982e8a7154f5b571b8594029e45adca9aaab68a5f7f690d620c3cb65fe1ca68a
  - message_count: 10
    topic_metadata:
      name: /pcd/image_health
      offered_qos_profiles: ''
      serialization_format: cdr
      type: pcd_ros/msg/ImageHealth
      type_description_hash: 
        RIHS01_1c4ee7f9c74158abed12ae3ec75a09d3dc0d1a9162e13b1f8256d65e8cb60755
  - message_count: 10
    topic_metadata:
      name: /pcd/detections
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vision_msgs/msg/Detection2DArray
      type_description_hash: 
        RIHS01_214274120007f4a683866481336b70310268cfa107aebe9d594a6acf75bda968
  - message_count: 21
    topic_metadata:
      name: /pcd/envelope
      offered_qos_profiles: ''
      serialization_format: cdr
      type: pcd_ros/msg/SafetyEnvelope
      type_description_hash: 
        RIHS01_f8829507ec95926c6bcb32871e5fee4d297336eee5a4b3f27c5fdcac188ed783
  - message_count: 4
    topic_metadata:
      name: /diagnostics
      offered_qos_profiles: ''
      serialization_format: cdr
      type: diagnostic_msgs/msg/DiagnosticArray
      type_description_hash: 
        RIHS01_5a8a36efb05fb25070fa0fb3810290c0e6cd4862b54a8fb975a1ee8dc55a333e
  - message_count: 6
    topic_metadata:
      name: /pcd/markers
      offered_qos_profiles: ''
      serialization_format: cdr
      type: visualization_msgs/msg/MarkerArray
      type_description_hash: 
        RIHS01_86cb8800b6fb05b5eff1abd7a56f62a5641d3ae9a1c29e78e67e704f1d067dcf
  - message_count: 3
    topic_metadata:
      name: /pcd/model
      offered_qos_profiles: ''
      serialization_format: cdr
      type: pcd_ros/msg/QualityModel
      type_description_hash: 
        RIHS01_ccf9cde6e8cbcfdc337fa99f5e082be147f8ee8a2dec5b40a4d97839f95d9ca3
  version: 8
