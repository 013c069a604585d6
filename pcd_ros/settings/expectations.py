"""One expectation on the envelope, on its messages, on ghosts, or on a vehicle that obeys it."""

from __future__ import annotations

from typing import Literal

from pydantic import Field, model_validator

from pcd_ros.errors import InputError
from pcd_ros.settings.faults import Bearing, Fault
from pcd_ros.settings.group import Group


class Expectation(Group):
    """What must hold from `start` plus `within` until `end`, in seconds from the recording's beginning."""

    at_least: float = Field(0.0, ge=0)
    """The assured range is at least this many metres."""
    below: float = Field(0.0, ge=0)
    """The assured range is below this many metres. 0 sets no limit."""
    status: tuple[Literal["NO_EVIDENCE", "OK", "PRIOR", "CHANGED", "FAULT"], ...] = ()
    """The status is one of these."""
    class_name: str = ""
    """Judge this class's estimate. Empty judges the top-level range and status."""
    rule: str = "braking"
    """The rule of that estimate."""
    bearing: Bearing | None = None
    """Judge the coverage at this bearing, in degrees to the left, in place of the direction of travel."""
    after: str = ""
    """The name of a fault or change of weather, whose start and end stand in for the two below."""
    start: float = Field(0.0, ge=0)
    """When the expectation begins."""
    end: float = Field(0.0, ge=0)
    """When it ends. 0 means with the fault named in `after`, or else with the recording."""
    within: float = Field(0.0, ge=0)
    """Seconds after the start that the envelope has to get there."""
    max_latency: float = Field(0.0, ge=0)
    """Live only: seconds from an image to its samples, at the 95th percentile. 0 sets no limit."""
    min_delivered: float = Field(0.0, ge=0, le=1)
    """Live only: the share of images, and of envelopes, that must arrive."""
    no_collision: bool = False
    """`pcd drive` only: the vehicle hits nothing."""
    least_gap: float = Field(0.0, ge=0)
    """`pcd drive` only: it comes no nearer than this many metres to anything in its path."""
    longest_time: float = Field(0.0, ge=0)
    """`pcd drive` only: it covers the scenario's `length` in at most this many seconds. 0 sets no limit."""
    max_ghosts_per_hour: float | None = Field(None, ge=0)
    """The detectors under test have at most this many ghosts an hour."""
    max_braking_ghosts: int | None = Field(None, ge=0)
    """Not live: at most this many ghosts stand in the path for long enough to make the vehicle brake."""

    @model_validator(mode="after")
    def _can_be_judged(self) -> Expectation:
        if sum((self.on_envelope, self.on_vehicle, self.on_ghosts, bool(self.max_latency or self.min_delivered))) != 1:
            kinds = "or else max_latency or min_delivered, or else no_collision, least_gap or longest_time"
            raise ValueError(f"state either at_least, below or status, {kinds}, or else a limit on ghosts")
        if not self.on_envelope and (self.after or self.start or self.end or self.within):
            raise ValueError("only at_least, below and status take times; the others hold for the whole run")
        if 0 < self.below <= self.at_least:
            raise ValueError("below must be more than at_least")
        if self.after and self.start:
            raise ValueError("give after or start, not both")
        if 0 < self.end < self.start + self.within:
            raise ValueError("end must not be before start plus within")
        if self.rule != "braking" and not self.class_name:
            raise ValueError("the top-level range follows the braking rule; name a class_name to judge another")
        if self.rule != "braking" and self.bearing is not None:
            raise ValueError("the coverage at a bearing follows the braking rule")
        return self

    @property
    def on_envelope(self) -> bool:
        """Whether this is about what the envelope says, and not about how messages travel."""
        return bool(self.at_least or self.below or self.status)

    @property
    def on_vehicle(self) -> bool:
        """Whether this is about what becomes of a vehicle in closed loop."""
        return bool(self.no_collision or self.least_gap or self.longest_time)

    @property
    def on_ghosts(self) -> bool:
        """Whether this is about detections that the other sensors refute."""
        return self.max_ghosts_per_hour is not None or self.max_braking_ghosts is not None

    def timed(self, events: dict[str, Fault]) -> Expectation:
        """The same expectation with the times of the event that it names."""
        if not self.after:
            return self
        if self.after not in events:
            raise InputError(f"after names {self.after!r}; the faults are {', '.join(events) or 'none'}")
        event = events[self.after]
        end = self.end or event.end
        if 0 < end < event.start + self.within:
            raise InputError(f"the expectation after {self.after!r} ends at {end:g} s, before it is due")
        return self.model_copy(update={"after": "", "start": event.start, "end": end})
