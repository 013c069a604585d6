"""Earlier releases of vision_msgs and of our own messages, which are read as today's."""

import math
from collections.abc import Callable
from typing import Any

UPGRADED_PACKAGES = ("pcd_ros/", "vision_msgs/")

_DETECTION = "std_msgs/Header header; ObjectHypothesisWithPose[] results"

# For bags that hold no definitions: the types that differ from today's, in Foxy's vision_msgs and our first release.
OLDER_FIELDS = {
    "vision_msgs/msg/ObjectHypothesisWithPose": "string id; float64 score; geometry_msgs/PoseWithCovariance pose",
    "vision_msgs/msg/Detection2D": f"{_DETECTION}; BoundingBox2D bbox; sensor_msgs/Image source_img; "
    "bool is_tracking; string tracking_id",
    "vision_msgs/msg/Detection3D": f"{_DETECTION}; BoundingBox3D bbox; sensor_msgs/PointCloud2 source_cloud; "
    "bool is_tracking; string tracking_id",
    "pcd_ros/msg/ImageHealth": "std_msgs/Header header; uint32 width; uint32 height; float64 brightness; "
    "float64 contrast; float64 sharpness; bool repeated; bool blank; string detector",
    "pcd_ros/msg/InputHealth": "string role; string topic; float64 age; float64 period; string problem",
    "pcd_ros/msg/Samples": "float64[] time; float64[] scored_at; int64[] track; string[] class_name; "
    "float64[] distance; float64[] iou; float64[] confidence; float64[] quality; float64[] box",
    "pcd_ros/msg/QualityReport": "std_msgs/Header header; bool is_frame; int64 epoch; Samples samples; "
    "Samples provisional; InputHealth[] inputs; string calibration_fault; float64 reach; bool speed_known; "
    "float64 speed; float64[2] field_of_view; float64 detector_latency; float64 detector_period",
}
# The same for our second release, whose other types are today's.
_CAMERA = "string camera; float64 skylight; float64 veil; float64 edge_height; float64 edge_width; float64 noise"
SECOND_FIELDS = {
    "pcd_ros/msg/ImageHealth": OLDER_FIELDS["pcd_ros/msg/ImageHealth"] + f"; {_CAMERA}; uint32 covered",
    "pcd_ros/msg/QualityReport": OLDER_FIELDS["pcd_ros/msg/QualityReport"] + "; string camera; string[] cameras; "
    "bool has_images; ClassReach[] class_reach; float64 course; float64 missed_obstacle",
}


def _sample_columns(old: dict[str, Any]) -> dict[str, Any]:
    defaults = {"camera": "", "bearing": math.nan, "height": 0.0, "evidence": True}
    return {name: [value] * len(old["distance"]) for name, value in defaults.items()}


# From an older message's fields, those of today's that it lacks and that are not simply zero or empty.
ADDED_FIELDS: dict[str, Callable[[dict[str, Any]], dict[str, Any]]] = {
    "vision_msgs/msg/ObjectHypothesisWithPose": lambda old: {
        "hypothesis": {"class_id": old.get("id"), "score": old.get("score")}
    },
    "vision_msgs/msg/Pose2D": lambda old: {"position": {"x": old.get("x"), "y": old.get("y")}},
    "vision_msgs/msg/Detection2D": lambda old: {"id": old.get("tracking_id")},
    "vision_msgs/msg/Detection3D": lambda old: {"id": old.get("tracking_id")},
    "pcd_ros/msg/Samples": _sample_columns,
    "pcd_ros/msg/QualityReport": lambda _: {"has_images": True, "extinction": math.nan},
}
