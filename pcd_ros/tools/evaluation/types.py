"""What an input becomes on its way to a comparison."""

from __future__ import annotations

from dataclasses import dataclass, field

from pcd_ros.samples import Samples
from pcd_ros.sensors.types import ImageHealth


@dataclass(frozen=True)
class ClassicScores:
    """COCO's scores of one class, each from 0 to 1."""

    ap50: float
    ap50_95: float
    ar: float  # mean recall over IoU 0.5 to 0.95, with 100 detections an image
    f1: float  # at IoU 0.5 and the confidence threshold where it is highest


CLASSIC_TITLES = {"ap50": "AP50", "ap50_95": "AP50:95", "ar": "AR", "f1": "F1"}


@dataclass(frozen=True)
class Run:
    """One model in one condition."""

    model: str  # empty where the inputs name none
    condition: str
    samples: Samples
    classic: dict[str, ClassicScores] = field(default_factory=dict)  # by class; from labelled images only
    camera: ImageHealth | None = None  # a typical frame, where we ran the model ourselves
    notes: tuple[str, ...] = ()
    complete: bool = True  # the misses are known to be among the samples
    km: float | None = None  # that were driven for them
