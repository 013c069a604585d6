"""Our topics. All but the diagnostics are relative to the chain's namespace."""

from collections.abc import Sequence

from pcd_ros.sensors.types import CameraTopics

NAMESPACE = "/pcd"

DETECTIONS = "detections"
IMAGE_HEALTH = "image_health"
SAMPLES = "samples"
OVERLAY = "overlay"
ENVELOPE = "envelope"
COVERAGE = "coverage"
MODEL = "model"
MARKERS = "markers"
DIAGNOSTICS = "/diagnostics"

TYPES = {
    DETECTIONS: "vision_msgs/msg/Detection2DArray",
    IMAGE_HEALTH: "pcd_ros/msg/ImageHealth",
    SAMPLES: "pcd_ros/msg/QualityReport",
    OVERLAY: "sensor_msgs/msg/Image",
    ENVELOPE: "pcd_ros/msg/SafetyEnvelope",
    COVERAGE: "pcd_ros/msg/Coverage",
    MODEL: "pcd_ros/msg/QualityModel",
    MARKERS: "visualization_msgs/msg/MarkerArray",
    DIAGNOSTICS: "diagnostic_msgs/msg/DiagnosticArray",
}

ENVELOPE_RATE = 10  # Hz
ENVELOPE_LIFETIME = 0.3  # s: two envelopes may be lost before consumers stop trusting the last one


def absolute(topic: str) -> str:
    """A topic's name in the default namespace."""
    return topic if topic.startswith("/") else f"{NAMESPACE}/{topic}"


def of_camera(topic: str, camera: CameraTopics, cameras: Sequence[CameraTopics]) -> str:
    """DETECTIONS or OVERLAY for one of `cameras`. The first has the plain name, the others their own under cameras/."""
    return topic if camera == cameras[0] else f"cameras{camera.name}/{topic}"


def type_of(topic: str) -> str:
    """The type of one of our topics, by any form of its name."""
    return TYPES.get(topic) or TYPES[topic.rpartition("/")[2]]
