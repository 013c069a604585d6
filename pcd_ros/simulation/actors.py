"""The objects on the road, and what a scenario file can say of them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat, field_validator, model_validator

from pcd_ros.settings.group import Group
from pcd_ros.simulation.materials import Colour

PerKilometre = Annotated[float, Field(ge=0, le=150)]
Channel = Annotated[int, Field(ge=0, le=255)]
Speed = Annotated[float, Field(ge=0, le=100)]

CLASS_OF_KIND = {
    **dict.fromkeys(("sedan", "hatchback", "suv", "van", "truck", "covered"), "vehicle"),
    **dict.fromkeys(("pedestrian", "child", "runner"), "pedestrian"),
    **dict.fromkeys(("cyclist", "motorcycle"), "cyclist"),
    **dict.fromkeys(("pole", "hedge", "bollard", "wall"), ""),
}


def require_known(names: Iterable[str], key: str) -> None:
    """Each name must be a kind of actor or a class."""
    if unknown := set(names) - {*CLASS_OF_KIND, *CLASS_OF_KIND.values()}:
        raise ValueError(f"{key} names {min(unknown)}; the kinds are {', '.join(CLASS_OF_KIND)}")


class Move(Group):
    """What an actor does next, once the move before has done its `travel` and the conditions here hold."""

    speed: Speed
    heading: float | None = None  # degrees against the road; left out, it stays
    acceleration: PositiveFloat | None = None  # m/s² at which it gains or loses speed; left out, at once
    travel: PositiveFloat | None = None  # m after which it stops
    starts_at: float | None = None  # the x that the vehicle must have reached
    stood: NonNegativeFloat | None = None  # s for which the vehicle must have stood near it
    wait: NonNegativeFloat = 0.0  # s from when all that holds

    @model_validator(mode="after")
    def _can_travel(self) -> Move:
        if self.travel and not self.speed:
            raise ValueError("travel needs a speed")
        return self


class ActorSpec(Group):
    """One object. x runs along the road from where the vehicle starts, y to the left of its lane's middle."""

    kind: str
    x: float
    y: float = 0.0
    heading: float = 0.0
    speed: Speed = 0.0
    starts_at: float | None = None  # it stands until the vehicle has reached this x
    travel: PositiveFloat | None = None  # m after which it stops
    then: tuple[Move, ...] = ()
    colour: tuple[Channel, Channel, Channel] | None = None  # red, green, blue of the paint or the jacket
    height: float | None = Field(None, ge=0.8, le=2.1)  # of a person on foot

    @field_validator("kind")
    @classmethod
    def _is_known(cls, kind: str) -> str:
        if kind not in CLASS_OF_KIND:
            raise ValueError(f"the kinds are {', '.join(CLASS_OF_KIND)}")
        return kind

    @model_validator(mode="after")
    def _is_consistent(self) -> ActorSpec:
        if self.height and CLASS_OF_KIND[self.kind] != "pedestrian":
            raise ValueError(f"height applies to a pedestrian, child or runner, not to a {self.kind}")
        if not self.speed and (self.travel or self.starts_at is not None):
            raise ValueError("starts_at and travel need a speed")
        return self


class Traffic(Group):
    """Random objects, in numbers per kilometre driven."""

    parked: PerKilometre = 0.0
    covered: PerKilometre = 0.0  # parked under a camouflage net
    oncoming: PerKilometre = 0.0
    crossing: PerKilometre = 0.0
    pedestrians: PerKilometre = 0.0
    children: PerKilometre = 0.0
    runners: PerKilometre = 0.0
    cyclists: PerKilometre = 0.0
    motorcycles: PerKilometre = 0.0
    hedges: PerKilometre = 0.0
    groups: PerKilometre = 0.0  # of three to six people who walk or stand together
    crossing_riders: PerKilometre = 0.0
    angled: PerKilometre = 0.0  # vans and trucks beside the road, at any angle
    queues: PerKilometre = 0.0  # of three to six vehicles that stand in the oncoming lane
    bollards: PerKilometre = 0.0  # rows of them beside the lane
    walls: PerKilometre = 0.0
    since: float | None = Field(None, ge=-10_000)  # m along the road, before which it is empty
    until: NonNegativeFloat = 0.0  # m along the road, beyond which it is empty; 0 means no end

    @model_validator(mode="after")
    def _oncoming_lane_has_one_use(self) -> Traffic:
        if self.queues and (self.oncoming or self.motorcycles):
            raise ValueError("oncoming and motorcycles would drive through the queues; leave out one or the other")
        return self


@dataclass(frozen=True)
class Actor:
    """One object of a drive. Its place is that at time 0."""

    kind: str
    x: float
    y: float
    heading: float  # rad
    speed: float
    colour: Colour
    trousers: Colour
    scale: float
    starts_at: float | None = None
    travel: float | None = None
    then: tuple[Move, ...] = ()

    @property
    def class_name(self) -> str:
        """Its class, or empty for what is no road user."""
        return CLASS_OF_KIND[self.kind]
