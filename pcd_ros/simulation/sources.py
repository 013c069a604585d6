"""The topics of a scenario, and when each has a message."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, takewhile

from pcd_ros.sensors.types import Role
from pcd_ros.simulation.scenario import TRUTH_TOPIC, Scenario

RAW_IMAGE = "sensor_msgs/msg/Image"
MOTION_RATE = 20.0  # Hz


@dataclass(frozen=True)
class Source:
    """One topic."""

    topic: str
    type_name: str
    role: Role
    rate: float  # Hz; 0 for a single message
    name: str = ""  # of its camera or LiDAR
    phase: float = 0.0  # s, when it first measures
    takes: float = 0.0  # s from the start of a measurement to its message

    def measures(self, number: int, end: float) -> bool:
        """Whether the measurement with this number begins before a drive's end."""
        return round(self.time_of(number) - end, 9) < 0 if self.rate else number == 0

    def times(self, end: float) -> Iterator[float]:
        """When each measurement of a drive begins."""
        return map(self.time_of, takewhile(lambda number: self.measures(number, end), count()))

    def time_of(self, number: int) -> float:
        """When a measurement begins, in seconds into the drive."""
        return self.phase + number / self.rate if self.rate else 0.0


def sources_of(scenario: Scenario, raw_images: bool = False) -> list[Source]:
    """Every topic, in the order that messages of one time have."""
    sources = [
        Source("/tf_static", "tf2_msgs/msg/TFMessage", Role.TF_STATIC, 0),
        Source("/tf", "tf2_msgs/msg/TFMessage", Role.TF, MOTION_RATE),
        Source(scenario.vehicle.motion_topic, "geometry_msgs/msg/TwistStamped", Role.MOTION, MOTION_RATE),
    ]
    for role in (Role.CAMERA_INFO, Role.IMAGE, Role.DETECTIONS):
        for name, camera in scenario.ring.items():
            types = {
                Role.CAMERA_INFO: "sensor_msgs/msg/CameraInfo",
                Role.IMAGE: RAW_IMAGE if raw_images or camera.encoding != "jpeg" else "sensor_msgs/msg/CompressedImage",
                Role.DETECTIONS: "vision_msgs/msg/Detection2DArray",
            }
            if topic := getattr(scenario.topics_of(name), role.value):
                sources.append(Source(topic, types[role], role, camera.rate, name, camera.phase))
    first_camera = next(iter(scenario.ring.values()))
    sources.append(Source(TRUTH_TOPIC, "vision_msgs/msg/Detection3DArray", Role.OBJECTS, first_camera.rate))
    if boxes := scenario.detector_3d:
        sources.append(Source(boxes.topic, "vision_msgs/msg/Detection3DArray", Role.DETECTIONS_3D, boxes.rate))
    for name, lidar in scenario.all_lidars.items():
        if lidar.rate:
            timing = lidar.rate, name, lidar.phase, lidar.sweep_time
            sources.append(Source(scenario.lidar_topic(name), "sensor_msgs/msg/PointCloud2", Role.LIDAR, *timing))
    if (radar := scenario.radar).rate:
        sources.append(
            Source(scenario.radar_topic, "radar_msgs/msg/RadarScan", Role.RADAR, radar.rate, "", radar.phase)
        )
    return sources
