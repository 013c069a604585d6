"""Speed limits for planners."""

from __future__ import annotations

import math

from pydantic import Field, model_validator

from pcd_ros.settings.group import Group

# How the planners brake as they are shipped: Nav2's DWB and velocity smoother, and Autoware's "normal" constraints.
NAV2_DECELERATION = 2.5  # m/s²
AUTOWARE_DECELERATION = AUTOWARE_ACCELERATION = 1.0  # m/s²
AUTOWARE_JERK = 1.0  # m/s³
AUTOWARE_CORE_SPEED = 4.17  # m/s, its smoother's `max_vel`


class PlannerSettings(Group):
    """Both adapters are off until asked for. With one on, `max_speed` allows for how that planner brakes."""

    nav2: bool = False
    """Send Nav2's controller a `SpeedLimit`."""
    nav2_topic: str = "/speed_limit"
    """The controller server's `speed_limit_topic`."""
    autoware: bool = False
    """Send Autoware's velocity limit selector a `VelocityLimit`."""
    autoware_core: bool = False
    """Send it to the velocity smoother instead, for Autoware Core, which has no selector."""
    autoware_topic: str = ""
    """Where to send it. Empty takes the selector's or the smoother's topic under `/planning/scenario_planning`."""
    top_speed: float = Field(0.0, ge=0)
    """The planner's own maximum in m/s, which no limit exceeds. Nav2 needs it. 0 takes 4.17 for Autoware Core."""
    deceleration: float = Field(0.0, ge=0)
    """The planner's braking in m/s². 0 takes 2.5 for Nav2 and 1 for Autoware. Autoware is sent it with each limit."""
    jerk: float = Field(0.0, ge=0)
    """How fast the planner builds up its braking, in m/s³. 0 takes 1 for Autoware, and no limit otherwise."""
    acceleration: float = Field(AUTOWARE_ACCELERATION, ge=0)
    """The most that a planner with a `jerk` accelerates, in m/s². It has to undo that before it brakes."""

    @model_validator(mode="after")
    def _nav2_is_capped(self) -> PlannerSettings:
        if self.nav2 and not self.top_speed:
            raise ValueError("nav2 needs planner.top_speed, because a limit above Nav2's own maximum raises it")
        return self

    @property
    def any_autoware(self) -> bool:
        """Whether limits go to Autoware, with or without its selector."""
        return self.autoware or self.autoware_core

    @property
    def wanted(self) -> bool:
        """Whether the planner node has anything to do."""
        return self.nav2 or self.any_autoware

    @property
    def highest_limit(self) -> float:
        """m/s; infinite where the planner keeps to its own maximum whatever it is sent."""
        return self.top_speed or (AUTOWARE_CORE_SPEED if self.autoware_core else math.inf)

    def braking(self) -> tuple[float, float]:
        """The deceleration and the jerk of the planner that is connected; infinite where none limits them."""
        if self.any_autoware:
            return self.deceleration or AUTOWARE_DECELERATION, self.jerk or AUTOWARE_JERK
        return self.deceleration or (NAV2_DECELERATION if self.nav2 else math.inf), self.jerk or math.inf
