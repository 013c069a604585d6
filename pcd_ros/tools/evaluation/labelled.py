"""Samples from labels: what the detector really achieved, to hold the label-free samples against."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from pcd_ros.samples import Samples
from pcd_ros.scoring.matching import match_detections
from pcd_ros.sensors.types import Detections

if TYPE_CHECKING:
    from pcd_ros.recordings.labels import Labels

SAME_FRAME = 0.002  # s; files hold times to a millisecond or better


def rows_at(sorted_times: np.ndarray, stamp: float) -> slice:
    """The rows of one image."""
    first, last = np.searchsorted(sorted_times, [stamp - SAME_FRAME, stamp + SAME_FRAME]).tolist()
    return slice(first, last)


def score_labels(labels: Labels, detections: Sequence[Detections]) -> Samples:
    """A sample for each scorable label of a frame that the detector saw, with that label's box and distance."""
    labels = labels[np.argsort(labels.time, kind="stable")]
    parts = []
    for frame in detections:
        here = labels[rows_at(labels.time, frame.stamp)]
        found = match_detections(here.box, here.class_name, frame, scorable=here.scorable)
        samples = Samples.of(
            here.distance,
            found.iou,
            found.confidence,
            time=frame.stamp,
            track=here.track,
            class_name=here.class_name,
            box=here.box,
        )
        parts.append(samples[here.scorable])
    return Samples.join(parts)
