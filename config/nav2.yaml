# To merge into Nav2's own parameters (Jazzy or later) when `planner.nav2` is on; see docs/vehicle.md.
# The collision monitor stops the robot while a source is silent, and this one is silent while our limit is 0.
collision_monitor:
  ros__parameters:
    observation_sources: [scan, pcd]  # keep your own sources in this list
    pcd:
      type: scan
      topic: /pcd/nav2_permit
      source_timeout: 0.3
      enabled: true
