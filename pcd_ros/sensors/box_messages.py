"""Other projects' lists of 2D and 3D boxes, each to the same plain rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pcd_ros.sensors.headers import stamp_and_frame
from pcd_ros.sensors.poses import pose_matrices, pose_values

IMAGE_BOX = 5  # values: centre x and y, angle, width and height
SOLID_BOX = 10  # values: position, quaternion, length, width and height
# ObjectClassification's labels by their number. Autoware's two-wheelers include the rider.
AUTOWARE_LABELS = dict(enumerate(("unknown", "car", "truck", "bus", "trailer", "motorcycle", "bicycle", "pedestrian")))
_CYLINDER, _POLYGON = 1, 2  # Shape's types


@dataclass(frozen=True)
class BoxList:
    """The boxes of one message, as their sender states them."""

    stamp: float
    frame_id: str
    labels: list[str]  # of each one's likeliest class; empty where it names none
    rows: np.ndarray  # (N, 1 + IMAGE_BOX) or (N, 1 + SOLID_BOX): the score, then the box
    names: list[str] | None = None  # the sender's track ids
    velocity: np.ndarray | None = None  # (N, 3) m/s in each box's own axes; NaN rows where not given
    may_lack_classes: bool = False  # as a radar's do; then that is no mistake


def read_yolo(message: Any) -> BoxList:
    """yolo_ros's DetectionArray."""
    rows = []
    for each in message.detections:
        centre, size = each.bbox.center, each.bbox.size
        rows.append((each.score, centre.position.x, centre.position.y, centre.theta, size.x, size.y))
    labels = [each.class_name or str(each.class_id) for each in message.detections]
    return _box_list(message, labels, rows, IMAGE_BOX)


def read_autoware_rois(message: Any) -> BoxList:
    """Autoware's DetectedObjectsWithFeature."""
    labels, rows = [], []
    for each in message.feature_objects:
        (label, score), roi = _class_and_score(each.object), each.feature.roi
        labels.append(label)
        rows.append((score, roi.x_offset + roi.width / 2, roi.y_offset + roi.height / 2, 0, roi.width, roi.height))
    return _box_list(message, labels, rows, IMAGE_BOX)


def read_autoware_objects(message: Any) -> BoxList:
    """Autoware's DetectedObjects, TrackedObjects or PredictedObjects."""
    labels, rows, names, velocity = [], [], [], []
    for each in message.objects:
        (label, score), motion = _class_and_score(each), each.kinematics
        predicted = hasattr(motion, "predicted_paths")
        pose = (motion.initial_pose_with_covariance if predicted else motion.pose_with_covariance).pose
        twist = (motion.initial_twist_with_covariance if predicted else motion.twist_with_covariance).twist.linear
        labels.append(label)
        rows.append((score, *_box_around(each.shape, pose_values(pose.position, pose.orientation))))
        names.append(bytes(each.object_id.uuid).hex() if hasattr(each, "object_id") else "")
        velocity.append((twist.x, twist.y, twist.z) if getattr(motion, "has_twist", True) else (np.nan,) * 3)
    return _box_list(message, labels, rows, SOLID_BOX, names=names, velocity=np.reshape(velocity, (-1, 3)))


def _box_list(message: Any, labels: list[str], rows: list[Any], values: int, **more: Any) -> BoxList:
    return BoxList(*stamp_and_frame(message), labels, np.array(rows, float).reshape(-1, 1 + values), **more)


def _class_and_score(found: Any) -> tuple[str, float]:
    """Autoware's detectors put their score in existence_probability, and 1 in the class's; some fill only that."""
    best = max(found.classification, key=lambda each: each.probability, default=None)
    if best is None:
        return "unknown", found.existence_probability
    return AUTOWARE_LABELS.get(best.label, "unknown"), found.existence_probability or best.probability


def _box_around(shape: Any, pose: tuple[float, ...]) -> tuple[float, ...]:
    """The pose and size of the box that holds a Shape."""
    size = shape.dimensions
    if shape.type != _POLYGON or not shape.footprint.points:
        return *pose, size.x, size.x if shape.type == _CYLINDER else size.y, size.z
    outline = np.array([(point.x, point.y, 0.0, 1.0) for point in shape.footprint.points])
    low, high = outline.min(axis=0), outline.max(axis=0)
    centre = pose_matrices(np.array([pose]))[0] @ (low + high) / 2
    return *centre[:3], *pose[3:], *(high - low)[:2], size.z
