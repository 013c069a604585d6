"""The envelope as speed limits for Nav2 and Autoware, neither of which lets a limit expire.

An adapter gives a message as a dict of fields, since its layout is that of the planner's release.
"""

import math
from typing import Any, Protocol

from pcd_ros.envelope.braking import Braking
from pcd_ros.messages import header, seconds_of, time_of
from pcd_ros.scoring.types import QualityReport
from pcd_ros.settings import Settings

NAV2_FLOOR = 0.01  # m/s: Nav2 reads 0 as no limit at all
BELOW_MAXIMUM = 0.999  # of the top speed: DWB ignores a limit at or above its maximum, and keeps the one before
RUNGS, RUNG = 9, 0.8  # the limits sent for one rise, which fit Nav2's queue of ten, and the ratio between two
AUTOWARE_TOPICS = "/planning/scenario_planning"
NO_LIMIT = 100.0  # m/s; Autoware keeps to its own maximum

Message = tuple[str, dict[str, Any]]  # its topic and its fields


class SpeedLimiter:
    """The speed that the latest envelope allows, and the lowest speed once it has expired."""

    def __init__(self, settings: Settings) -> None:
        self._top_speed = settings.planner.top_speed or math.inf
        self._braking = Braking.of(settings, QualityReport(0.0))
        self._speed = 0.0
        self._valid_until = self._steady_until = -math.inf

    def receive(self, envelope: Any, now: float) -> None:
        """Take a SafetyEnvelope message at steady time `now`."""
        # Autoware reads NaN as full speed, so anything but a plain speed is a stop.
        plain = 0 < envelope.max_speed < math.inf and 0 < envelope.assured_range < math.inf
        # The envelope node may not have been told of this planner, and would then count on harder braking.
        stops = self._braking.max_speed(envelope.assured_range) if plain else 0.0
        self._speed = min(stops, envelope.max_speed, self._top_speed) if plain else 0.0
        self._valid_until = seconds_of(envelope.valid_until)
        self._steady_until = now + self._valid_until - seconds_of(envelope.header.stamp)

    def speed(self, now: float, ros_time: float) -> float:
        """Either clock can expire the envelope: ROS time catches a late message, steady time a stopped /clock."""
        return self._speed if now <= self._steady_until and ros_time <= self._valid_until else 0.0


class Adapter(Protocol):
    """One planner's way of taking a speed limit."""

    name: str
    topic: str  # of the limits
    types: dict[str, str]  # by topic, the name of its message type within the package
    packages: tuple[str, ...]  # that may define those types, the likeliest first
    latched: bool
    remedy: str  # for a limit that nobody takes

    def limit(self, speed: float, stamp: float) -> list[Message]:
        """The messages that hold the planner to `speed`, in order."""

    def release(self, stamp: float) -> list[Message]:
        """The messages that take our limit back."""


class Nav2:
    """A SpeedLimit in m/s for the controller server."""

    name, latched = "Nav2", False
    packages: tuple[str, ...] = ("nav2_msgs",)
    remedy = "planner.nav2_topic must be the controller server's speed_limit_topic"

    def __init__(self, settings: Settings) -> None:
        self.topic = settings.planner.nav2_topic
        self.types = {self.topic: "SpeedLimit"}
        self._base_frame, self._highest = settings.base_frame, BELOW_MAXIMUM * settings.planner.top_speed
        self._last = NAV2_FLOOR

    def limit(self, speed: float, stamp: float) -> list[Message]:
        """A rise comes in steps, so that a DWB whose maximum is below `top_speed` still takes the highest it can."""
        speed = max(min(speed, self._highest), NAV2_FLOOR)
        steps = [lower for rung in range(RUNGS - 1, 0, -1) if (lower := speed * RUNG**rung) > self._last]
        self._last = speed
        return [self._message(each, stamp) for each in (*steps, speed)]

    def release(self, stamp: float) -> list[Message]:
        return [self._message(0.0, stamp)]

    def _message(self, speed: float, stamp: float) -> Message:
        return self.topic, {"header": header(stamp, self._base_frame), "speed_limit": speed}


class Autoware:
    """A VelocityLimit for the selector, which keeps one for each sender and applies the lowest, or for the smoother."""

    name, latched = "Autoware", True
    packages: tuple[str, ...] = ("autoware_internal_planning_msgs", "tier4_planning_msgs")
    remedy = "check planner.autoware_topic, and set planner.autoware_core only for Autoware Core"

    def __init__(self, settings: Settings, sender: str) -> None:
        planner = settings.planner
        default = "max_velocity" if planner.autoware_core else "max_velocity_candidates"
        self.topic = planner.autoware_topic or f"{AUTOWARE_TOPICS}/{default}"
        self._clear_topic = "" if planner.autoware_core else f"{self.topic.rpartition('/')[0]}/clear_velocity_limit"
        self.types = {self.topic: "VelocityLimit"}
        if self._clear_topic:
            self.types[self._clear_topic] = "VelocityLimitClearCommand"
        self._sender = sender
        deceleration, jerk = Braking.of(settings, QualityReport(0.0)).deceleration, planner.braking()[1]
        self._constraints = {"min_acceleration": -deceleration, "min_jerk": -jerk, "max_jerk": jerk}

    def limit(self, speed: float, stamp: float) -> list[Message]:
        """With the braking that `max_speed` counts on, whatever Autoware's own parameters are."""
        braking = {"use_constraints": True, "constraints": self._constraints}
        return [(self.topic, {"stamp": time_of(stamp), "max_velocity": speed, "sender": self._sender, **braking})]

    def release(self, stamp: float) -> list[Message]:
        """The last limit stays latched for a selector that restarts, so it must be a harmless one."""
        ours = {"stamp": time_of(stamp), "sender": self._sender}
        clear = [(self._clear_topic, ours | {"command": True})] if self._clear_topic else []
        return [(self.topic, ours | {"max_velocity": NO_LIMIT}), *clear]


def adapters(settings: Settings, sender: str) -> list[Adapter]:
    """The adapters that the settings turn on."""
    chosen: list[Adapter] = [Nav2(settings)] if settings.planner.nav2 else []
    return [*chosen, Autoware(settings, sender)] if settings.planner.any_autoware else chosen
