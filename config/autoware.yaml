# Autoware's default topics, for `pcd run --config`, `pcd replay --config` and `pcd doctor --config`.
# Live, source Autoware's workspace first: its message packages are not installed with pcd_ros.
/**:
  ros__parameters:
    base_frame: base_link
    inputs:
      # The objects that Autoware plans on, scored against the LiDARs' own points. No camera is needed.
      detections_3d: [/perception/object_recognition/objects]
      lidar: [/sensing/lidar/concatenated/pointcloud]
      motion: /vehicle/status/velocity_status
      # Where a camera's detector runs, it can be a witness, which refutes more ghosts. For more cameras, extend both
      # lists in the same order: camera1 goes with rois1. To score the cameras themselves, remove `detections_3d`.
      # image: [/sensing/camera/camera0/image_rect_color]
      # detections: [/perception/object_recognition/detection/rois0]
    # Nothing is sent to the planner until one of these is set; see docs/vehicle.md.
    # planner:
    #   autoware: true
    #   autoware_core: true
