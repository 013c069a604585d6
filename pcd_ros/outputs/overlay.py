"""The picture of one frame: its detections, each reference object, its match, and why it was not scored."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from pcd_ros.scoring.types import ReferenceView
from pcd_ros.sensors.types import Detections

Colour = tuple[int, int, int]  # blue, green, red
DETECTION: Colour = (255, 200, 60)
FOUND: Colour = (90, 220, 90)
POOR: Colour = (0, 190, 255)
MISSED: Colour = (80, 80, 255)
UNSCORED: Colour = (200, 200, 200)
GOOD_QUALITY, MISS_QUALITY = 0.5, 0.1
WORTH_DRAWING = 0.5  # the confidence of a detection that matches nothing
MOST_CAPTIONS = 40  # more would hide the picture, and each has to find a place among the others
FONT = cv2.FONT_HERSHEY_SIMPLEX
FONT_SCALE_PER_PIXEL = 0.42 / 1280  # of the image's width


def draw(bgr: np.ndarray, detections: Detections, references: Iterable[ReferenceView], zoom: float = 1.0) -> np.ndarray:
    """A copy of the image with all boxes on it, and captions for the nearest objects, the scored ones first.

    `zoom` enlarges the text and the lines, for a picture that will be shown small.
    """
    picture = np.array(bgr)
    scale = max(zoom * FONT_SCALE_PER_PIXEL * picture.shape[1], 0.35)
    thickness = max(round(2 * scale), 1)
    ordered = sorted(references, key=lambda reference: (bool(reference.unscored), reference.distance))
    matched = {reference.match for reference in ordered}
    for row, (box, confidence) in enumerate(zip(detections.box.tolist(), detections.confidence, strict=True)):
        if row in matched or confidence >= WORTH_DRAWING:
            _rectangle(picture, box, DETECTION, thickness)
    captions: list[tuple[int, int, int, int]] = []
    for reference in reversed(ordered):
        _rectangle(picture, reference.box, _colour(reference), thickness)
    for reference in ordered[:MOST_CAPTIONS]:
        _caption(picture, reference, scale, captions)
    return picture


def _colour(reference: ReferenceView) -> Colour:
    if reference.unscored:
        return UNSCORED
    return FOUND if reference.quality > GOOD_QUALITY else POOR if reference.quality >= MISS_QUALITY else MISSED


def _rectangle(picture: np.ndarray, box: Sequence[float], colour: Colour, thickness: int) -> None:
    x1, y1, x2, y2 = np.clip(box, -1, max(picture.shape)).round().astype(int).tolist()
    cv2.rectangle(picture, (x1, y1), (x2, y2), colour, thickness)


def _caption(
    picture: np.ndarray, reference: ReferenceView, scale: float, taken: list[tuple[int, int, int, int]]
) -> None:
    """Write under the box, lower where another caption already stands, with a line up to the box."""
    outcome = reference.unscored or ("missed" if reference.match < 0 else f"quality {reference.quality:.2f}")
    text = " ".join(
        filter(None, [f"#{reference.track}", reference.class_name, f"{reference.distance:.0f} m:", outcome])
    )
    (width, height), descent = cv2.getTextSize(text, FONT, scale, 1)
    height += descent + 2
    corner, bottom = np.clip(reference.box, 0, max(picture.shape)).astype(int)[[0, 3]].tolist()
    left, top = max(min(corner, picture.shape[1] - width), 0), min(bottom + 2, picture.shape[0] - height)
    while any(left < x2 and x1 < left + width and top < y2 and y1 < top + height for x1, y1, x2, y2 in taken):
        top += height // 2 + 1
    taken.append((left, top, left + width, top + height))
    cv2.line(picture, (corner, bottom), (corner, top), _colour(reference))
    cv2.rectangle(picture, (left, top), (left + width, top + height - 1), (30, 30, 30), cv2.FILLED)
    cv2.putText(picture, text, (left, top + height - descent - 1), FONT, scale, _colour(reference), 1, cv2.LINE_AA)
