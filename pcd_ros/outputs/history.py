"""The record of what the envelope said during a drive."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcd_ros.causes import Explanation
from pcd_ros.envelope.types import Envelope, Sector, Status


@dataclass(frozen=True)
class History:
    """What the envelope said at each of T ticks, for E estimates and at the top level, which the planner gets."""

    time: np.ndarray  # (T,) s
    names: tuple[tuple[str, str], ...]  # E classes and rules
    status: np.ndarray  # (T, E) Status values
    pcd: np.ndarray  # (T, E) m
    assured_range: np.ndarray  # (T, E) m
    max_speed: np.ndarray  # (T, E) m/s
    regime: np.ndarray  # (T,)
    top_status: np.ndarray  # (T,) Status values
    top_range: np.ndarray  # (T,) m
    top_speed: np.ndarray  # (T,) m/s, the top level's max_speed
    speed: np.ndarray  # (T,) m/s of the vehicle; NaN where unknown
    facing: np.ndarray  # (T,) rad, the middle of the field of view that the top level holds for
    explanation: Sequence[Explanation]  # T, of the top level
    stamps: dict[str, np.ndarray]  # by camera, (T,) its latest frame's stamp, NaN before the first
    coverage: tuple[tuple[float, tuple[Sector, ...]], ...]  # once a second, the time and the range all around
    events: tuple[tuple[float, Status, str], ...]  # each change of the top-level status or regime, with its reason
    last: Envelope
    place_frame: str = ""
    place: np.ndarray | None = None  # (T, 3) as in a quality report, NaN where unknown; None if it always is

    def ticks_of(self, camera: str, stamps: np.ndarray) -> np.ndarray:
        """The tick at which each of a detector's frames was its latest. A table's rows all have one clock."""
        latest = self.stamps.get(camera, self.stamps.get("", self.time))
        return np.fmax.accumulate(np.nan_to_num(latest)).searchsorted(stamps).clip(max=len(self.time) - 1)
