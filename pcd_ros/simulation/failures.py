"""What a scenario file can say of the scripted detector, and of the ways in which it fails."""

from __future__ import annotations

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from pcd_ros.settings.faults import Bearing
from pcd_ros.settings.group import Group
from pcd_ros.settings.spans import Span
from pcd_ros.simulation.actors import require_known
from pcd_ros.simulation.sensor_specs import Topic

FailureKind = Literal["short_reach", "missed_runs", "slow_pickup", "low_confidence", "blind", "ghosts"]
_NEEDS = {
    "short_reach": {"reach"},
    "missed_runs": {"share", "seconds"},
    "slow_pickup": {"seconds"},
    "low_confidence": {"confidence"},
    "blind": set(),
    "ghosts": {"rate", "seconds"},
}
_NARROWING = {"actors", "bearings", "nearer_than", "farther_than", "lower_than", "taller_than"}


class Failure(Span):
    """One way in which the scripted detector fails. The picture shows nothing of it."""

    kind: FailureKind
    reach: NonNegativeFloat | None = None  # m that are left
    share: float | None = Field(None, gt=0, le=1)  # of the frames that are missed, or of the objects it is blind to
    seconds: PositiveFloat | None = None  # that a run of misses, a pick-up or a ghost lasts
    confidence: float | None = Field(None, gt=0, lt=1)  # that is left
    rate: float | None = Field(None, gt=0, le=10)  # new ghosts in a second
    actors: tuple[str, ...] = ()  # kinds or classes; empty means all
    bearings: tuple[Bearing, Bearing] = (-180.0, 180.0)  # from the first leftwards to the second
    nearer_than: NonNegativeFloat = 0.0  # m; 0 sets no limit
    farther_than: NonNegativeFloat = 0.0
    lower_than: NonNegativeFloat = 0.0  # m of height; 0 sets no limit
    taller_than: NonNegativeFloat = 0.0

    @model_validator(mode="after")
    def _has_an_effect(self) -> Failure:
        given = {name for name, field in Failure.model_fields.items() if getattr(self, name) != field.default}
        allowed = {"kind", *Span.model_fields, *_NEEDS[self.kind], *(() if self.kind == "ghosts" else _NARROWING)}
        if missing := _NEEDS[self.kind] - given:
            raise ValueError(f"{self.kind} needs {min(missing)}")
        if foreign := given - allowed - ({"share"} if self.kind == "blind" else set()):
            raise ValueError(f"{min(foreign)} does not apply to {self.kind}")
        no_room = 0 < self.nearer_than <= self.farther_than or 0 < self.lower_than <= self.taller_than
        if no_room or self.bearings[0] == self.bearings[1]:
            raise ValueError("no road user can be within these limits")
        require_known(self.actors, "actors")
        return self


class DetectorSpec(Group):
    """A scripted detector: how far it finds each class on a clear day, and how it fails."""

    vehicle: NonNegativeFloat = 80.0
    pedestrian: NonNegativeFloat = 50.0
    cyclist: NonNegativeFloat = 60.0
    failures: dict[str, Failure] = {}


class Detector3dSpec(DetectorSpec):
    """A scripted 3D detector, which is then the one under test."""

    rate: float = Field(10.0, ge=0.1, le=100)
    field_of_view: float = Field(360.0, ge=10, le=360)  # degrees, around straight ahead
    topic: Topic = "/lidar/objects"
