"""Where a detector's samples come from: the running chain, or a table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from pcd_ros.envelope.limits.limit import Limit
from pcd_ros.envelope.profile.stored import Condition, Identity, Profile
from pcd_ros.envelope.watchdog import Health
from pcd_ros.samples import Samples
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.types import ImageHealth
from pcd_ros.settings import Settings


class Source(Protocol):
    """What stands behind the samples of one detector under test."""

    identity: Identity  # what its evidence holds for
    has_images: bool  # without them its conditions are unknown
    knows_its_view: bool  # else its field of view is only where it has had objects
    stored: Sequence[Condition]  # what the profile has for it
    refusal: str  # why the profile has nothing for it

    def add_report(self, report: QualityReport, now: float) -> None:
        """Note a report, before its samples are asked for."""

    def add_image_health(self, health: ImageHealth, now: float) -> np.ndarray | None:
        """Note a frame, and give the present conditions if it shows them."""

    def usable(self, samples: Samples) -> Samples:
        """Those of the latest report's samples that are evidence, with one track for each object."""

    def check(self, now: float) -> Health:
        """The state of its inputs."""

    def limits(self) -> list[Limit]:
        """Those on every class that only this kind of source has."""

    def profile_of(self, measured: Sequence[Condition]) -> Profile:
        """What may be kept of a drive's evidence."""


SourceKind = Callable[[str, Settings, Profile, float], Source]  # from its name, the starting profile and the time
