# Written by pcd doctor. Use it as --config, or as a ROS parameter file.
/**:
  ros__parameters:
    base_frame: base_link
    inputs:
      camera_info: /camera/camera_info
      image: /camera/image_raw/compressed
      lidar:
      - /lidar/points
      motion: /vehicle/twist
      radar:
      - /radar/scan
