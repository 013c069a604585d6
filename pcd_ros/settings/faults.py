"""One injected fault."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field, model_validator

from pcd_ros.errors import InputError
from pcd_ros.settings.spans import Span

Kind = Literal[
    "fog", "rain", "darkness",
    "blur", "covered", "mud", "auto_exposure", "frozen", "knocked", "invisible",
    "empty", "silent_when_empty", "flood",
    "silent", "delay", "clock_jump",
]  # fmt: skip
WEATHER_KINDS = ("fog", "rain", "darkness")
IMAGE_KINDS = (*WEATHER_KINDS, "blur", "covered", "mud", "auto_exposure", "frozen", "knocked")
DETECTION_KINDS = ("empty", "silent_when_empty", "flood")
_STREAM_KINDS = ("silent", "delay", "clock_jump")

Share = Annotated[float, Field(ge=0, le=1)]
Bearing = Annotated[float, Field(ge=-180, le=180)]

_APPLIES_TO = {
    "ramp": WEATHER_KINDS,
    "visibility": ("fog",),
    "rate": ("rain",),
    "daylight": ("darkness",),
    "sigma": ("blur",),
    "area": ("mud",),
    **dict.fromkeys(("actors", "nearer_than", "farther_than", "bearings", "share"), ("invisible",)),
    "boxes": ("flood",),
    "sensor": _STREAM_KINDS,
    "seconds": ("delay", "clock_jump"),
    "yaw": ("knocked",),
    "pitch": ("knocked",),
    "roll": ("knocked",),
}


class Fault(Span):
    """One injected fault. Times are seconds from the recording's beginning."""

    kind: Kind
    """What goes wrong."""
    camera: str = ""
    """The camera that it acts on: its image topic, or a part of that such as `front_left`. Empty means all."""
    visibility: float = Field(60.0, ge=1)
    """fog: the distance in metres at which 5 % of the contrast is left."""
    rate: float = Field(64.0, gt=0, le=300)
    """rain: mm/h."""
    daylight: float = Field(0.0, ge=0, lt=1)
    """darkness: the share of the daylight that is left."""
    sigma: float = Field(6.0, gt=0, le=100)
    """blur: the Gaussian's standard deviation in pixels."""
    area: tuple[Share, ...] = Field((0.25, 0.0, 0.75, 1.0), min_length=4, max_length=4)
    """mud: its left, top, right and bottom edge, as shares of the picture's width and height."""
    actors: tuple[str, ...] = ()
    """invisible: the kinds or classes of road user that are left out of the picture. Empty means all."""
    nearer_than: float = Field(0.0, ge=0)
    """invisible: only while they are nearer than this many metres. 0 sets no limit."""
    farther_than: float = Field(0.0, ge=0)
    """invisible: only while they are farther than this many metres."""
    bearings: tuple[Bearing, ...] = Field((-180.0, 180.0), min_length=2, max_length=2)
    """invisible: only from the first of these bearings leftwards to the second, in degrees."""
    share: float = Field(1.0, gt=0, le=1)
    """invisible: only this share of them, and always the same ones."""
    boxes: int = Field(300, ge=1, le=1000)
    """flood: how many random boxes stand in for each image's detections."""
    sensor: str = ""
    """silent, delay, clock_jump: an input such as `image`, `lidar` or `radar`, or a topic. Empty means all."""
    seconds: float = 0.0
    """delay: how late messages arrive. clock_jump: what is added to their stamps."""
    yaw: float = Field(0.0, ge=-30, le=30)
    """knocked: degrees that the camera turns to the left."""
    pitch: float = Field(0.0, ge=-30, le=30)
    """knocked: degrees that the camera turns down."""
    roll: float = Field(0.0, ge=-30, le=30)
    """knocked: degrees that the camera turns clockwise."""

    @model_validator(mode="after")
    def _has_an_effect(self) -> Fault:
        for name, kinds in _APPLIES_TO.items():
            if self.kind not in kinds and getattr(self, name) != Fault.model_fields[name].default:
                raise ValueError(f"{name} applies to {', '.join(kinds)}, not to {self.kind}")
        if self.camera and self.kind in _STREAM_KINDS and self.sensor not in ("image", "camera_info", "detections"):
            raise ValueError("a fault of one camera needs the sensor image, camera_info or detections")
        if self.area[0] >= self.area[2] or self.area[1] >= self.area[3]:
            raise ValueError("area is left, top, right, bottom, and must not be empty")
        if 0 < self.nearer_than <= self.farther_than or self.bearings[0] == self.bearings[1]:
            raise ValueError("no road user can be within these limits")
        if self.kind == "delay" and self.seconds <= 0:
            raise ValueError("a delay needs seconds above 0")
        if self.kind == "clock_jump" and not self.seconds:
            raise ValueError("a clock_jump needs seconds")
        if self.kind == "knocked" and not (self.yaw or self.pitch or self.roll):
            raise ValueError("a knocked camera needs yaw, pitch or roll")
        return self


def camera_named(part: str, names: Sequence[str], user: str) -> str:
    """The one camera whose name has `part` between slashes, so that `front` does not mean `front_left` too."""
    found = [name for name in names if f"/{part.strip('/')}/" in f"{name}/"]
    if part not in names and len(found) != 1:
        fits = "several" if found else "none"
        raise InputError(f"{user} names the camera {part}, which fits {fits} of {', '.join(found or names)}")
    return part if part in names else found[0]
