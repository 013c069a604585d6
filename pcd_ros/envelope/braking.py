"""From a range to a speed and a time margin."""

from __future__ import annotations

import math
from dataclasses import dataclass

from pcd_ros.scoring.types import QualityReport
from pcd_ros.settings import Settings

LONGEST_MARGIN = 60.0  # s; stands for the unlimited margin of a standing vehicle
STANDING = 0.2  # m/s, above the noise of odometry
AUTOWARE_MARGIN = 0.3  # m that its velocity smoother adds to the distance at which a limit takes hold


@dataclass(frozen=True)
class Braking:
    """How the vehicle, under its planner, stops for an object that enters the range."""

    bumper_offset: float  # m
    delay: float  # s at full speed: waiting for a frame, detecting, confirming, reacting, and building up the braking
    deceleration: float  # m/s²
    confirming: float = 0.0  # s of the delay, from an object's first frame until a tracker has its hits

    @classmethod
    def of(cls, settings: Settings, report: QualityReport, lapse: float = 0.0) -> Braking:
        """With the longer of the set and the measured latency and period, and the softer of brakes and planner.

        `lapse` is the measured time for which an object goes without a good frame.
        """
        vehicle = settings.envelope
        latency = max(vehicle.detector_latency, report.detector_latency)
        period = max(vehicle.detector_period, report.detector_period)
        planned, jerk = settings.planner.braking()
        deceleration = min(vehicle.deceleration, planned)
        # A stop that ramps its deceleration up and down is as long as a sudden one that starts half a ramp later.
        # From a speed too low to reach the full deceleration it is shorter.
        build_up = deceleration / (2 * jerk)
        # A vehicle that is still gaining speed, just below its limit, first has to level off.
        levelling = settings.planner.acceleration / jerk
        confirming = (vehicle.confirm_hits - 1) * period + lapse
        delay = vehicle.reaction_time + latency + period + confirming + levelling + build_up
        return cls(
            vehicle.bumper_offset + AUTOWARE_MARGIN * settings.planner.any_autoware, delay, deceleration, confirming
        )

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
