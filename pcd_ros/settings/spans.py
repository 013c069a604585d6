"""The time in which a fault, a change of weather or a detector's failure acts."""

from __future__ import annotations

from pydantic import Field, model_validator

from pcd_ros.settings.group import Group


class Span(Group):
    """Times are seconds from the beginning of the drive or the recording."""

    start: float = Field(0.0, ge=0)
    """When it begins."""
    end: float = Field(0.0, ge=0)
    """When it is over. 0 means never."""
    ramp: float = Field(0.0, ge=0)
    """fog, rain, darkness: seconds from `start` to full strength."""

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Span:
        if 0 < self.end <= self.start:
            raise ValueError("end must be after start")
        return self

    def active(self, elapsed: float) -> bool:
        """Whether it acts at this time."""
        return self.start <= elapsed and not 0 < self.end <= elapsed

    def strength(self, elapsed: float) -> float:
        """0 to 1, rising over the ramp."""
        if not self.active(elapsed):
            return 0.0
        return min((elapsed - self.start) / self.ramp, 1.0) if self.ramp else 1.0
