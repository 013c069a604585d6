"""Samples: one object in one frame, with its distance and the quality of its detection."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from operator import attrgetter

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Samples:
    """N samples as columns. A miss has IoU, confidence and quality 0."""

    time: np.ndarray  # (N,) float64, s, the image's stamp
    scored_at: np.ndarray  # (N,) float64, s, on the same clock; later than `time` when scored in hindsight
    track: np.ndarray  # (N,) int64, one id per object
    class_name: np.ndarray  # (N,) str
    distance: np.ndarray  # (N,) float64, m, along the ground from base_frame to the nearest point
    iou: np.ndarray  # (N,) float64
    confidence: np.ndarray  # (N,) float64
    quality: np.ndarray  # (N,) float64, IoU times confidence
    box: np.ndarray  # (N, 4) float64, the reference box x1, y1, x2, y2 in source pixels; 0 where unknown
    camera: np.ndarray  # (N,) str, the camera's image topic, or its CameraInfo topic without images; empty if unknown
    bearing: np.ndarray  # (N,) float64, rad in base_frame, left positive; NaN where unknown
    height: np.ndarray  # (N,) float64, m, of the object; 0 where unknown
    evidence: np.ndarray  # (N,) bool: the object would have given samples had the camera never seen it

    @classmethod
    def of(
        cls,
        distance: ArrayLike,
        iou: ArrayLike,
        confidence: ArrayLike = 1.0,
        *,
        time: ArrayLike = 0.0,
        scored_at: ArrayLike | None = None,
        track: ArrayLike = 0,
        class_name: ArrayLike = "vehicle",
        box: ArrayLike = 0.0,
        camera: ArrayLike = "",
        bearing: ArrayLike = np.nan,
        height: ArrayLike = 0.0,
        evidence: ArrayLike = True,
    ) -> Samples:
        """Samples from columns, any of which but `distance` may be one value for all rows."""
        count = np.size(distance)

        def column(values: ArrayLike, dtype: type = np.float64) -> np.ndarray:
            array: np.ndarray = np.asarray(values, dtype)
            return array if array.shape == (count,) else np.full(count, array)

        iou, confidence = column(iou), column(confidence)
        return cls(
            time=column(time),
            scored_at=column(time if scored_at is None else scored_at),
            track=column(track, np.int64),
            class_name=column(class_name, str),
            distance=column(distance),
            iou=iou,
            confidence=confidence,
            quality=iou * confidence,
            box=np.full((count, 4), box, np.float64),
            camera=column(camera, str),
            bearing=column(bearing),
            height=column(height),
            evidence=column(evidence, bool),
        )

    @classmethod
    def join(cls, parts: Sequence[Samples]) -> Samples:
        """The rows of all parts, in order."""
        parts = [part for part in parts if len(part)] or [NO_SAMPLES]
        return cls(*map(np.concatenate, zip(*map(_columns, parts), strict=True)))

    def of_class(self, name: str) -> Samples:
        """The rows of one class."""
        return self[self.class_name == name]

    def __len__(self) -> int:
        return len(self.distance)

    def __getitem__(self, rows: np.ndarray | slice) -> Samples:
        return Samples(*[column[rows] for column in _columns(self)])


_columns = attrgetter(*(field.name for field in fields(Samples)))
NO_SAMPLES = Samples.of([], [])
