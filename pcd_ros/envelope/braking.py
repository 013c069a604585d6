"""From a range to a speed and a time margin."""

from __future__ import annotations

import math
from dataclasses import dataclass

from pcd_ros.scoring.types import QualityReport
from pcd_ros.settings.envelope import EnvelopeSettings

LONGEST_MARGIN = 60.0  # s; stands for the unlimited margin of a standing vehicle
STANDING = 0.2  # m/s, above the noise of odometry


@dataclass(frozen=True)
class Braking:
    """How the vehicle stops for an object that enters the range."""

    bumper_offset: float  # m
    delay: float  # s at full speed: waiting for a frame, detecting, reacting
    deceleration: float  # m/s²

    @classmethod
    def of(cls, settings: EnvelopeSettings, report: QualityReport) -> Braking:
        """With the longer of the set and the measured latency, and likewise the period."""
        latency = max(settings.detector_latency, report.detector_latency)
        period = max(settings.detector_period, report.detector_period)
        return cls(settings.bumper_offset, settings.reaction_time + latency + period, settings.deceleration)

    def max_speed(self, assured_range: float) -> float:
        """The speed that stops with the bumper at the end of the range."""
        room = max(assured_range - self.bumper_offset, 0.0)
        return max(self.deceleration * (math.sqrt(self.delay**2 + 2 * room / self.deceleration) - self.delay), 0.0)

    def time_margin(self, assured_range: float, speed: float) -> float:
        """Seconds that the vehicle may drive on before it must react; negative above `max_speed`."""
        if speed < STANDING:
            return LONGEST_MARGIN
        room = max(assured_range - self.bumper_offset, 0.0)
        return min(room / speed - self.delay - speed / (2 * self.deceleration), LONGEST_MARGIN)
