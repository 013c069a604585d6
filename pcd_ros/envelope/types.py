"""What the envelope stage publishes. Field names are those of the messages. No number is NaN or infinite.

An `explanation` is the data that a sentence was made from. It stays in the process, so a message gives None.
"""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from pcd_ros.causes import Explanation

TOP_RULE = "braking"  # sets the top-level range and the coverage


class Status(IntEnum):
    """What a range rests on."""

    NO_EVIDENCE = 0
    OK = 1
    PRIOR = 2
    CHANGED = 3
    FAULT = 4


@dataclass(frozen=True)
class Estimate:
    """One class under one rule."""

    class_name: str
    rule: str
    quality: float
    probability: float
    status: Status
    pcd: float  # m
    assured_range: float  # m
    max_speed: float  # m/s
    objects: int  # the amount of evidence
    samples: int
    evidence_near: float  # m, the span of the evidence in distance
    evidence_far: float
    evidence_age: float  # s, the span of the evidence in time
    limited_by: str


@dataclass(frozen=True)
class Envelope:
    """The most limiting required class under the braking rule, and every estimate behind it."""

    status: Status
    reason: str
    assured_range: float  # m
    max_speed: float  # m/s
    regime: int
    estimates: tuple[Estimate, ...]
    required_classes: tuple[str, ...]
    detector: str
    field_of_view: tuple[float, float]  # rad, right and left bearing in base_frame
    speed_known: bool
    speed: float  # m/s; this and the next two mean something only if speed_known
    time_margin: float  # s until the vehicle must react to stop within the range; negative when outrunning
    outrunning: bool
    warnings: tuple[str, ...] = ()  # degraded but working, such as one of LiDAR and radar lost
    explanation: Explanation | None = field(default=None, compare=False)  # of `reason`


@dataclass(frozen=True)
class Sector:
    """One class's range between two bearings, under the braking rule."""

    right: float  # rad in base_frame, left positive
    left: float
    class_name: str
    camera: str  # the camera that gives this range; empty where none covers the sector
    status: Status
    assured_range: float  # m
    limited_by: str
    explanation: Explanation | None = field(default=None, compare=False)


@dataclass(frozen=True)
class QualityCurve:
    """The rolling description of one class's quality over distance."""

    class_name: str
    distance: np.ndarray  # (K,) m
    mean: np.ndarray  # (K,) the spline
    sigma: np.ndarray  # (K,) constant between change points
    change_points: np.ndarray  # (C,) m
