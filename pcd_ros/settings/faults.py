"""One injected fault."""

from __future__ import annotations

from typing import Literal

from pydantic import Field, model_validator

from pcd_ros.settings.group import Group

Kind = Literal["fog", "rain", "darkness", "blur", "covered", "frozen", "silent", "delay", "clock_jump", "knocked"]
WEATHER_KINDS = ("fog", "rain", "darkness")
IMAGE_KINDS = (*WEATHER_KINDS, "blur", "covered", "frozen", "knocked")

_APPLIES_TO = {
    "ramp": WEATHER_KINDS,
    "visibility": ("fog",),
    "rate": ("rain",),
    "daylight": ("darkness",),
    "sigma": ("blur",),
    "sensor": ("silent", "delay", "clock_jump"),
    "seconds": ("delay", "clock_jump"),
    "yaw": ("knocked",),
    "pitch": ("knocked",),
    "roll": ("knocked",),
}


class Fault(Group):
    """One injected fault. Times are seconds from the recording's beginning."""

    kind: Kind
    """What goes wrong."""
    start: float = Field(0.0, ge=0)
    """When it begins."""
    end: float = Field(0.0, ge=0)
    """When it is over. 0 means never."""
    camera: str = ""
    """The camera that it acts on: its image topic, or a part of that such as `front_left`. Empty means all."""
    ramp: float = Field(0.0, ge=0)
    """fog, rain, darkness: seconds from `start` to full strength."""
    visibility: float = Field(60.0, ge=1)
    """fog: the distance in metres at which 5 % of the contrast is left."""
    rate: float = Field(64.0, gt=0, le=300)
    """rain: mm/h."""
    daylight: float = Field(0.0, ge=0, lt=1)
    """darkness: the share of the daylight that is left."""
    sigma: float = Field(6.0, gt=0, le=100)
    """blur: the Gaussian's standard deviation in pixels."""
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
        if self.camera and self.kind not in IMAGE_KINDS and self.sensor not in ("image", "camera_info", "detections"):
            raise ValueError("a fault of one camera needs the sensor image, camera_info or detections")
        if 0 < self.end <= self.start:
            raise ValueError("end must be after start")
        if self.kind == "delay" and self.seconds <= 0:
            raise ValueError("a delay needs seconds above 0")
        if self.kind == "clock_jump" and not self.seconds:
            raise ValueError("a clock_jump needs seconds")
        if self.kind == "knocked" and not (self.yaw or self.pitch or self.roll):
            raise ValueError("a knocked camera needs yaw, pitch or roll")
        return self

    def active(self, elapsed: float) -> bool:
        """Whether the fault acts at this time."""
        return self.start <= elapsed and not 0 < self.end <= elapsed

    def strength(self, elapsed: float) -> float:
        """0 to 1, rising over the ramp."""
        if not self.active(elapsed):
            return 0.0
        return min((elapsed - self.start) / self.ramp, 1.0) if self.ramp else 1.0
