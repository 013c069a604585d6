"""How a vehicle's speed follows a limit: directly, or through our adapter and a model of Nav2 or Autoware.

The models have those habits of the planners that bear on a limit, as their source gives them.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple, Protocol

from pcd_ros.envelope.braking import Braking
from pcd_ros.outputs.planners import NAV2_SLOWEST, PERMIT, Autoware, Message, Nav2
from pcd_ros.scoring.types import QualityReport
from pcd_ros.settings import Settings
from pcd_ros.settings.planner import AUTOWARE_DECELERATION, AUTOWARE_JERK

STEP = 0.1  # s
ACCELERATION = 2.0  # m/s², an unhurried car's
PERMIT_TIMEOUT = 0.3  # s, as in config/nav2.yaml
PROGRESS, PATIENCE = 0.5, 10.0  # m that Nav2 must cover in so many seconds, or it begins a recovery
BACKING_SPEED, BACKING_TIME = 0.15, 2.0  # m/s and s of that recovery
SMOOTHER_STEPS = 10  # within a STEP


class Planner(Protocol):
    """What turns a wish and a limit into motion."""

    def next_speed(self, time: float, speed: float, wanted: float, limit: float) -> float:
        """The speed one STEP after `time`. `speed` and `wanted` are negative in reverse."""


def planner_for(settings: Settings) -> Planner:
    """The one that the settings connect."""
    if settings.planner.any_autoware:
        return AutowareModel(settings)
    return Nav2Model(settings) if settings.planner.nav2 else Direct(settings)


class Direct:
    """Goes to the speed that is allowed as fast as the vehicle can."""

    def __init__(self, settings: Settings) -> None:
        self._deceleration = Braking.of(settings, QualityReport(0.0)).deceleration

    def next_speed(self, time: float, speed: float, wanted: float, limit: float) -> float:
        target = _within(wanted, limit)
        gaining = (target - speed) * speed >= 0
        return speed + _within(target - speed, STEP * (ACCELERATION if gaining else self._deceleration))


class Nav2Model:
    """A controller with the worst habit of each shipped one, a recovery, the smoother and the collision monitor."""

    def __init__(self, settings: Settings) -> None:
        self.adapter = Nav2(settings)
        self.maximum = self.limit = settings.planner.top_speed
        self._smoother = Direct(settings)
        self._permitted_at = self._backing_until = -math.inf
        self._progress = self._waited = 0.0

    def take(self, messages: Iterable[Message], time: float) -> None:
        """The last limit wins, 0 is no limit, and DWB ignores one that is not below its maximum."""
        for topic, fields in messages:
            if topic == PERMIT:
                self._permitted_at = time
                continue
            limit = fields["speed_limit"] * (self.maximum / 100 if fields["percentage"] else 1)
            if limit < self.maximum or fields["percentage"]:
                self.limit = limit or self.maximum

    def next_speed(self, time: float, speed: float, wanted: float, limit: float) -> float:
        self.take(self.adapter.limit(limit, time), time)
        command = self.command(time, speed, wanted)
        if time - self._permitted_at > PERMIT_TIMEOUT:
            return 0.0
        return self._smoother.next_speed(time, speed, command, math.inf)

    def command(self, time: float, speed: float, wanted: float) -> float:
        """What the controller or a recovery asks for, before the smoother and the collision monitor."""
        self._progress += abs(speed) * STEP
        self._waited += STEP
        if self._waited > PATIENCE:
            self._backing_until = time + BACKING_TIME
        if self._progress > PROGRESS or self._waited > PATIENCE or not wanted:
            self._progress = self._waited = 0.0
        return -BACKING_SPEED if time < self._backing_until else _within(wanted, max(self.limit, NAV2_SLOWEST))


class Constraints(NamedTuple):
    """How Autoware's smoother may brake."""

    min_acceleration: float
    min_jerk: float
    max_jerk: float


NORMAL = Constraints(-AUTOWARE_DECELERATION, -AUTOWARE_JERK, AUTOWARE_JERK)


class AutowareModel:
    """The velocity limit selector and the smoother. An operator's limit, which names no constraints, came first."""

    def __init__(self, settings: Settings) -> None:
        self.adapter = Autoware(settings, "pcd")
        self._planner = settings.planner
        self.senders = {} if settings.planner.autoware_core else {"api": (math.inf, NORMAL)}
        self._acceleration = 0.0

    def take(self, messages: Iterable[Message]) -> None:
        """Keep each sender's latest limit."""
        for _, fields in messages:
            if fields.get("command"):
                self.senders.pop(fields["sender"], None)
            else:
                constraints = Constraints(**fields["constraints"]) if fields.get("use_constraints") else NORMAL
                self.senders[fields["sender"]] = fields["max_velocity"], constraints

    def selected(self) -> tuple[float, Constraints]:
        """The lowest limit, and the constraints of the first sender with the highest `max_jerk`."""
        limits, constraints = zip(*self.senders.values(), strict=True)
        return min(limits), max(constraints, key=lambda each: each.max_jerk)

    def next_speed(self, time: float, speed: float, wanted: float, limit: float) -> float:
        self.take(self.adapter.limit(min(limit, self._planner.highest_limit), time))
        limit, constraints = self.selected()
        target, step = _within(wanted, limit), STEP / SMOOTHER_STEPS
        for _ in range(SMOOTHER_STEPS):
            aim = self._aim(target - speed, constraints) - self._acceleration
            self._acceleration += min(max(aim, step * constraints.min_jerk), step * constraints.max_jerk)
            before, speed = speed, speed + step * self._acceleration
            if before * speed < 0 and target * speed <= 0:  # the brakes hold a vehicle; they do not reverse it
                speed = self._acceleration = 0.0
        return speed

    def _aim(self, missing: float, constraints: Constraints) -> float:
        """The acceleration that can just be taken back by the time that `missing` m/s are made up."""
        if missing > 0:
            return min(math.sqrt(-2 * constraints.min_jerk * missing), self._planner.acceleration)
        return max(-math.sqrt(-2 * constraints.max_jerk * missing), constraints.min_acceleration)


def _within(value: float, bound: float) -> float:
    return min(max(value, -bound), bound)
