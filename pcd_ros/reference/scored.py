"""What scoring one frame gives, whichever reference is in use."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.scoring.matching import Matches
from pcd_ros.scoring.types import ReferenceView

NO_CLASS = "of no class"


@dataclass(frozen=True)
class Witnesses:
    """N objects that are measured well enough to check the calibration against."""

    track: np.ndarray  # (N,)
    class_name: np.ndarray  # (N,) str
    box: np.ndarray  # (N, 4) source pixels


@dataclass(frozen=True)
class Scored:
    """The outcome of one frame."""

    samples: Samples
    references: tuple[ReferenceView, ...]
    provisional: Samples = NO_SAMPLES
    witnesses: Witnesses | None = None  # None where no calibration is involved


def outcome_of(
    stamp: float,
    track: np.ndarray,
    class_name: np.ndarray,
    distance: np.ndarray,
    box: np.ndarray,
    found: Matches,
    unscored: np.ndarray,
) -> tuple[Samples, tuple[ReferenceView, ...]]:
    """The samples of those of N objects that have no reason to go `unscored`, and all that show in the image."""
    unscored = np.where(class_name == "", NO_CLASS, unscored)
    samples = Samples.of(distance, found.iou, found.confidence, time=stamp, track=track, class_name=class_name, box=box)
    columns = (track, class_name, distance, box, found.row, samples.quality, unscored)
    views = tuple(
        ReferenceView(number, name, metres, (x1, y1, x2, y2), row, quality, reason)
        for number, name, metres, (x1, y1, x2, y2), row, quality, reason in zip(
            *(each.tolist() for each in columns), strict=True
        )
        if x2 > x1 and y2 > y1
    )
    return samples[unscored == ""], views
