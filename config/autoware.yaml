# Autoware's default topics, for `pcd run --config`, `pcd replay --config` and `pcd doctor --config`.
# Live, source Autoware's workspace first: its message packages are not installed with pcd_ros.
/**:
  ros__parameters:
    base_frame: base_link
    inputs:
      # For more cameras, extend both lists in the same order: camera1 goes with rois1, and so on.
      image: [/sensing/camera/camera0/image_rect_color]
      detections: [/perception/object_recognition/detection/rois0]
      # The reference must not depend on the camera, or an object that the camera misses is missing from it too,
      # and the range comes out too long. That holds for perception_mode:=lidar. With camera fusion, name the
      # LiDAR detector's own DetectedObjects here, or remove this line and name a LiDAR's cloud under `lidar`.
      objects: /perception/object_recognition/tracking/objects
      motion: /vehicle/status/velocity_status
    # Nothing is sent to the planner until one of these is set; see docs/vehicle.md.
    # planner:
    #   autoware: true
    #   autoware_core: true
