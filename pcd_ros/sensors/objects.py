"""A user's own detections, 3D boxes and references to arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.sensors.headers import stamp_and_frame
from pcd_ros.sensors.poses import pose_matrix
from pcd_ros.sensors.types import Detections, ImageReferences, Objects

ClassOf = Callable[[str], str]  # a label's class; empty if it has none


def best_hypothesis(detection: Any) -> tuple[str, float]:
    """The label and score of a Detection2D's or Detection3D's likeliest class; empty and 0 if it names none."""
    best = max((result.hypothesis for result in detection.results), key=lambda each: each.score, default=None)
    return ("", 0.0) if best is None else (best.class_id, best.score)


def decode_detections(message: Any, class_of: ClassOf) -> Detections:
    """The detections in a Detection2DArray that are of one of our classes and have a box."""
    rows, classes = [], []
    for detection in message.detections:
        label, score = best_hypothesis(detection)
        if name := class_of(label):
            box = detection.bbox
            rows.append((box.center.position.x, box.center.position.y, box.size_x, box.size_y, box.center.theta, score))
            classes.append(name)
    values = np.array(rows, float).reshape(-1, 6)
    usable = np.isfinite(values).all(axis=1) & (values[:, 2:4] > 0).all(axis=1)
    centre, size, angle, confidence = np.split(values[usable], [2, 4, 5], axis=1)
    if ((confidence < 0) | (confidence > 1)).any():  # clipping a percentage would make every box perfect
        raise InputError("a detection's score is outside 0 to 1")
    half = (size * np.abs(np.cos(angle)) + size[:, ::-1] * np.abs(np.sin(angle))) / 2
    boxes = np.hstack([centre - half, centre + half])
    return Detections(*stamp_and_frame(message), boxes, confidence.ravel(), np.array(classes, str)[usable])


def decode_objects(message: Any, class_of: ClassOf) -> Objects:
    """The boxes in a Detection3DArray. Those of other classes stay, because they hide what is behind them."""
    boxes = [detection.bbox for detection in message.detections]
    pose = np.array([pose_matrix(box.center.position, box.center.orientation) for box in boxes]).reshape(-1, 4, 4)
    size = np.array([(box.size.x, box.size.y, box.size.z) for box in boxes]).reshape(-1, 3)
    classes = np.array([class_of(best_hypothesis(detection)[0]) for detection in message.detections], str)
    names = np.array([detection.id for detection in message.detections], str)
    usable = np.isfinite(pose).all(axis=(1, 2)) & (np.isfinite(size) & (size > 0)).all(axis=1)
    stamp, frame_id = stamp_and_frame(message)
    if not frame_id and boxes:  # some publishers fill in only each detection's own header
        stamp, frame_id = stamp_and_frame(message.detections[0])
    score = np.array([best_hypothesis(detection)[1] for detection in message.detections], float)[usable]
    stated = score.any() and ((score >= 0) & (score <= 1)).all()
    return Objects(
        stamp, frame_id, pose[usable], size[usable], classes[usable], names[usable], score if stated else None
    )


def decode_references(message: Any, class_of: ClassOf) -> ImageReferences:
    """The references in a ReferenceArray that are of one of our classes and have a box and a distance."""
    references = message.references
    box = np.array([reference.box for reference in references], float).reshape(-1, 4)
    distance = np.array([reference.distance for reference in references], float)
    classes = np.array([class_of(reference.class_name) for reference in references], str)
    track = np.array([reference.track for reference in references], np.int64)
    usable = np.isfinite(box).all(axis=1) & (box[:, 2:] > box[:, :2]).all(axis=1)
    usable &= np.isfinite(distance) & (distance >= 0) & (classes != "")
    return ImageReferences(*stamp_and_frame(message), box[usable], distance[usable], classes[usable], track[usable])
