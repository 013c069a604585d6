# A starting point for `pcd run --config`, `pcd replay --config` and `ros2 launch ... config:=`.
# `pcd doctor` writes one with your topics. docs/interfaces.md lists every setting.
/**:
  ros__parameters:
    base_frame: base_link
    required_classes: [vehicle, pedestrian]
    # Unless they are named, every camera is taken, and for each other input the only topic that fits.
    # inputs:
    #   image: [/camera/front/image_raw, /camera/rear/image_raw]
    #   detections: [/yolo/detections, none]  # `none` leaves a camera to the built-in detector
    #   lidar: [/lidar/top/points]
    #   radar: [/radar/front/scan]
    #   motion: /odom
    # envelope:
    #   profile: /etc/pcd/profile.yaml
    # planner:
    #   autoware: true
