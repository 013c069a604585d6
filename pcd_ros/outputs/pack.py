"""The stages' results as messages."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from pcd_ros.envelope.types import Envelope, QualityCurve, Sector
from pcd_ros.messages import build, header, mirror, time_of
from pcd_ros.outputs import topics
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.headers import exact_stamp
from pcd_ros.sensors.types import Detections, Frame, ImageHealth


def image_header(image: Any, frame: Frame) -> Any:
    """The image's own header, to the nanosecond, so that exact-time synchronisers pair our results with it."""
    sec, nanosec = frame.sent_as or exact_stamp(image)
    own = {"stamp": {"sec": sec, "nanosec": nanosec}, "frame_id": frame.frame_id}
    return own if sec or nanosec else header(frame.stamp, frame.frame_id)


def detections_message(detections: Detections, head: Any) -> Any:
    """A Detection2DArray in source pixels."""
    no_pose = build("geometry_msgs/msg/PoseWithCovariance")  # the slowest part of a row to build
    rows = zip(detections.box.tolist(), detections.confidence, detections.class_name, strict=True)
    found = [
        {
            "header": head,
            "results": [{"hypothesis": {"class_id": class_name, "score": confidence}, "pose": no_pose}],
            "bbox": {
                "center": {"position": {"x": (x1 + x2) / 2, "y": (y1 + y2) / 2}},
                "size_x": x2 - x1,
                "size_y": y2 - y1,
            },
        }
        for (x1, y1, x2, y2), confidence, class_name in rows
    ]
    return build(topics.TYPES[topics.DETECTIONS], header=head, detections=found)


def image_health_message(health: ImageHealth, head: Any) -> Any:
    """An ImageHealth message."""
    return mirror(topics.TYPES[topics.IMAGE_HEALTH], health, header=head)


def report_message(report: QualityReport, base_frame: str) -> Any:
    """A QualityReport message."""
    head = header(report.stamp, base_frame)
    empty = {name: _no_samples() for name in ("samples", "provisional") if not len(getattr(report, name))}
    return mirror(topics.TYPES[topics.SAMPLES], report, header=head, speed_known=report.speed is not None, **empty)


@cache
def _no_samples() -> Any:
    """Most reports have none, and the many columns are slow to build."""
    return build("pcd_ros/msg/Samples")


def overlay_message(bgr: np.ndarray, head: Any) -> Any:
    """An Image."""
    height, width = bgr.shape[:2]
    layout = {"height": height, "width": width, "step": 3 * width, "encoding": "bgr8"}
    return build(topics.TYPES[topics.OVERLAY], header=head, data=bgr, **layout)


def envelope_message(envelope: Envelope, stamp: float, base_frame: str) -> Any:
    """A SafetyEnvelope."""
    valid_until = time_of(stamp + topics.ENVELOPE_LIFETIME)
    return mirror(topics.TYPES[topics.ENVELOPE], envelope, header=header(stamp, base_frame), valid_until=valid_until)


def coverage_message(sectors: Sequence[Sector], stamp: float, base_frame: str) -> Any:
    """A Coverage message."""
    return build(topics.TYPES[topics.COVERAGE], header=header(stamp, base_frame), sectors=sectors)


def model_message(curves: Sequence[QualityCurve], stamp: float, base_frame: str) -> Any:
    """A QualityModel."""
    return build(topics.TYPES[topics.MODEL], header=header(stamp, base_frame), curves=curves)
