"""Ghosts: detections that the other sensors refute."""

from __future__ import annotations

from typing import NamedTuple


class Ghost(NamedTuple):
    """One refuted detection in one frame."""

    time: float  # s, the frame's stamp
    camera: str  # the detector under test
    number: int  # the same for all frames of one false object
    class_name: str
    confidence: float
    x: float  # m, its centre in base_frame
    y: float
    in_path: bool
    box: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0)  # in source pixels; 0 for a 3D detection
