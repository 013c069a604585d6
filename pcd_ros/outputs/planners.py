"""The envelope as speed limits for Nav2 and Autoware, neither of which lets a limit expire.

An adapter gives a message as a dict of fields, since its layout is that of the planner's release.
"""

import math
from typing import Any, Protocol

from pcd_ros.envelope.braking import Braking
from pcd_ros.envelope.types import Status
from pcd_ros.messages import header, seconds_of, time_of
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.laser_scans import PERMIT as PERMIT
from pcd_ros.settings import Settings
from pcd_ros.settings.planner import AUTOWARE_DECELERATION, AUTOWARE_JERK

NAV2_FLOOR = 0.01  # m/s: Nav2 reads 0 as no limit at all
NAV2_SLOWEST = 0.1  # m/s: the Graceful controller goes no slower, and the others soon give up for lack of progress
HEARTBEAT = "limit_sender"  # likewise; the planner node's name with each limit, or nothing while that is released
OUR_FRAME = "pcd_ros"  # Nav2 reads no limit's frame, so it marks ours among those on the topic
BELOW_MAXIMUM = 0.999  # of the top speed: DWB ignores a limit at or above its maximum, and keeps the one before
RUNGS, RUNG = 9, 0.8  # the limits sent for one rise, which fit Nav2's queue of ten, and the ratio between two
AUTOWARE_TOPICS = "/planning/scenario_planning"
NO_LIMIT = 100.0  # m/s; the selector keeps to its own maximum
OUTBID = 1.01  # times the jerk that the selector assumes of a sender without constraints

Message = tuple[str, dict[str, Any]]  # its topic and its fields


class SpeedLimiter:
    """The speed that the latest envelope allows, and the lowest speed once it has expired."""

    def __init__(self, settings: Settings) -> None:
        self._top_speed, self._creep_speed = settings.planner.highest_limit, settings.envelope.creep_speed
        self._braking = Braking.of(settings, QualityReport(0.0))
        self._speed = 0.0
        self._valid_until = self._steady_until = -math.inf

    def receive(self, envelope: Any, now: float) -> None:
        """Take a SafetyEnvelope message at steady time `now`."""
        # Autoware reads NaN as full speed, so anything but a plain speed is a stop.
        plain = 0 < envelope.max_speed < math.inf and 0 <= envelope.assured_range < math.inf
        # The envelope node may not have been told of this planner, and would then count on harder braking.
        stops = self._braking.max_speed(envelope.assured_range) if plain else 0.0
        creeps = 0.0 if envelope.status == Status.FAULT else self._creep_speed  # on a path that is seen to be free
        self._speed = min(max(stops, creeps), envelope.max_speed, self._top_speed) if plain else 0.0
        self._valid_until = seconds_of(envelope.valid_until)
        self._steady_until = now + self._valid_until - seconds_of(envelope.header.stamp)

    def speed(self, now: float, ros_time: float) -> float:
        """Either clock can expire the envelope: ROS time catches a late message, steady time a stopped /clock."""
        return self._speed if now <= self._steady_until and ros_time <= self._valid_until else 0.0


class Adapter(Protocol):
    """One planner's way of taking a speed limit."""

    name: str
    topic: str  # of the limits
    types: dict[str, str]  # by topic, its message type; a bare name is within the package
    packages: tuple[str, ...]  # that may define those types, the likeliest first
    latched: bool
    remedy: str  # for a limit that nobody takes

    def limit(self, speed: float, stamp: float) -> list[Message]:
        """The messages that hold the planner to `speed`, in order."""

    def release(self, stamp: float) -> list[Message]:
        """The messages that take our limit back."""

    def repeat(self, stamp: float) -> list[Message]:
        """The messages that the planner needs regularly while the limit is released."""


class Nav2:
    """A SpeedLimit in m/s for the controller server, and a permit to move for the collision monitor.

    Recoveries read no limit, and some controllers have a least speed. The collision monitor comes after all of them,
    and stops the robot while one of its sources is silent. The permit is such a source: an empty scan.
    """

    name, latched = "Nav2", False
    packages: tuple[str, ...] = ("nav2_msgs",)
    remedy = "planner.nav2_topic must be the controller server's speed_limit_topic"

    def __init__(self, settings: Settings) -> None:
        self.topic = settings.planner.nav2_topic
        self.types = {self.topic: "SpeedLimit", PERMIT: "sensor_msgs/msg/LaserScan"}
        self._base_frame, self._top_speed = settings.base_frame, settings.planner.top_speed
        self._highest = BELOW_MAXIMUM * self._top_speed
        self._deceleration = Braking.of(settings, QualityReport(0.0)).deceleration
        self._last = NAV2_FLOOR
        self._others: dict[str, float] = {}  # m/s by frame, which tells the speed filter from the route server
        self._stopped_by = -math.inf

    def hear(self, message: Any) -> bool:
        """Take a SpeedLimit from the controller's topic. True if it is another's, and has displaced ours."""
        if message.header.frame_id == OUR_FRAME:
            return False
        speed = message.speed_limit * self._top_speed / 100 if message.percentage else message.speed_limit
        self._others[message.header.frame_id] = speed if speed > 0 else math.inf
        return True

    def limit(self, speed: float, stamp: float) -> list[Message]:
        """A rise comes in steps, so that a DWB whose maximum is below `top_speed` still takes the highest it can."""
        sent = min(max(speed, NAV2_FLOOR), self._highest, *self._others.values())
        steps = [lower for rung in range(RUNGS - 1, 0, -1) if (lower := sent * RUNG**rung) > self._last]
        self._last = sent
        limits = [self._message(each, stamp) for each in (*steps, sent)]
        return limits + self.repeat(stamp) if self._may_move(speed, stamp) else limits

    def release(self, stamp: float) -> list[Message]:
        """The others' limit stays."""
        lowest = min(self._others.values(), default=math.inf)
        return [self._message(lowest if lowest < self._highest else 0.0, stamp)]

    def repeat(self, stamp: float) -> list[Message]:
        return [(PERMIT, {"header": header(stamp, self._base_frame)})]

    def _may_move(self, speed: float, stamp: float) -> bool:
        """The monitor stops dead, so the permit lasts for as long as the controller needs to brake."""
        latest = stamp + self._highest / self._deceleration  # binds only if the clock was set back
        if speed >= min(NAV2_SLOWEST, self._highest):
            self._stopped_by = max(self._stopped_by, stamp + min(speed, self._highest) / self._deceleration)
        self._stopped_by = min(self._stopped_by, latest)
        return stamp < self._stopped_by

    def _message(self, speed: float, stamp: float) -> Message:
        return self.topic, {"header": header(stamp, OUR_FRAME), "percentage": False, "speed_limit": speed}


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
        # The selector takes the constraints with the strictly highest max_jerk, which only ends a stop. Ours must
        # win if they brake harder than those of a sender that names none.
        easing = max(jerk, OUTBID * AUTOWARE_JERK) if deceleration > AUTOWARE_DECELERATION else jerk
        self._constraints = {"min_acceleration": -deceleration, "min_jerk": -jerk, "max_jerk": easing}
        # Core's smoother plans with any limit in place of its own maximum.
        self._highest = planner.highest_limit if planner.autoware_core else NO_LIMIT

    def limit(self, speed: float, stamp: float) -> list[Message]:
        """With the braking that `max_speed` counts on, whatever Autoware's own parameters are."""
        limit = {"max_velocity": min(speed, self._highest), "use_constraints": True, "constraints": self._constraints}
        return [(self.topic, {"stamp": time_of(stamp), "sender": self._sender, **limit})]

    def release(self, stamp: float) -> list[Message]:
        """The last limit stays latched for a selector that restarts, so it must be a harmless one."""
        ours = {"stamp": time_of(stamp), "sender": self._sender}
        clear = [(self._clear_topic, ours | {"command": True})] if self._clear_topic else []
        return [(self.topic, ours | {"max_velocity": self._highest}), *clear]

    def repeat(self, stamp: float) -> list[Message]:
        return []


def adapters(settings: Settings, sender: str) -> list[Adapter]:
    """The adapters that the settings turn on."""
    chosen: list[Adapter] = [Nav2(settings)] if settings.planner.nav2 else []
    return [*chosen, Autoware(settings, sender)] if settings.planner.any_autoware else chosen
