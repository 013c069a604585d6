"""What a scenario file can say of the vehicle and its sensors. Lengths are metres, angles are degrees."""

from __future__ import annotations

import math
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, model_validator

from pcd_ros.errors import InputError
from pcd_ros.sensors.lens import Lens, is_pinhole
from pcd_ros.settings.group import Group

Rate = Annotated[float, Field(ge=0, le=100)]  # Hz; 0 leaves the sensor out
Angle = Annotated[float, Field(ge=-180, le=180)]
Position = tuple[
    Annotated[float, Field(ge=-30, le=30)], Annotated[float, Field(ge=-4, le=4)], Annotated[float, Field(ge=-5, le=5)]
]
TOPIC_PATTERN = r"^(/[A-Za-z_][A-Za-z0-9_]*)+$"
Topic = Annotated[str, Field(pattern=TOPIC_PATTERN)]
Frame = Annotated[str, Field(min_length=1)]
Focal = Annotated[float, Field(ge=10, le=100_000)]

OPTICAL_AXES = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])  # of a camera: right, down and forward as columns
LOWEST_MOUNT = 0.1  # m above the ground
_CABIN = (1.0, 0.8, 1.45)  # m from the origin to a camera at the front or rear, at a side, and above the ground


class VehicleSpec(Group):
    """The vehicle's footprint around the origin of its frame, and its names."""

    front: float | None = Field(None, gt=0, le=30)  # left out, `envelope.bumper_offset`
    rear: float = Field(1.0, ge=0, le=30)
    width: float = Field(1.8, gt=0, le=3.5)
    origin_height: float = Field(0.0, ge=-1, le=4)  # above the ground
    frame: Frame = "base_link"
    motion_topic: Topic = "/vehicle/twist"


class Mounted(Group):
    """A sensor's place in the vehicle's frame, and its names. Those that are left out follow from its own name."""

    position: Position | None = None
    roll: Angle = 0.0  # as in a URDF: about x, then y, then z of the vehicle's frame
    pitch: Angle = 0.0  # downwards
    yaw: Angle = 0.0  # to the left
    topic: Topic | None = None
    frame: Frame | None = None

    @property
    def usual_place(self) -> tuple[float, float, float]:
        """Where such a sensor is on a car, with z above the ground."""
        raise NotImplementedError

    def place_on(self, vehicle: VehicleSpec) -> np.ndarray:
        """(3,) float32 x, y and the height above the ground."""
        place = np.add(self.position, (0, 0, vehicle.origin_height)) if self.position else self.usual_place
        return np.array(place, np.float32)

    def axes(self) -> np.ndarray:
        """(3, 3) float32, with its forward, left and up as columns."""
        from scipy.spatial.transform import Rotation

        return (
            Rotation.from_euler("xyz", (self.roll, self.pitch, self.yaw), degrees=True).as_matrix().astype(np.float32)
        )


class CameraSpec(Mounted):
    """A camera. Without roll, pitch and yaw it looks straight ahead."""

    rate: float = Field(10.0, ge=0.1, le=100)
    phase: float = Field(0.0, ge=0, le=0.1)  # the time of its first picture
    width: int = Field(960, ge=64, le=4096)
    height: int = Field(540, ge=64, le=4096)
    field_of_view: float = Field(52.0, ge=10, le=120)
    focal: tuple[Focal, Focal] | None = None  # pixels, in place of `field_of_view`
    centre: tuple[float, float] | None = None  # the principal point; left out, the picture's middle
    distortion_model: str = "plumb_bob"
    distortion: tuple[float, ...] = ()  # CameraInfo's D
    encoding: Literal["jpeg", "bgr8"] = "jpeg"
    info_topic: Topic | None = None
    detections_topic: Topic | None = None

    @model_validator(mode="after")
    def _has_a_known_lens(self) -> CameraSpec:
        try:
            Lens(self.distortion_model, self.distortion)
        except InputError as error:
            raise ValueError(str(error)) from None
        return self

    @property
    def usual_place(self) -> tuple[float, float, float]:
        """On the side of the cabin that it looks out of."""
        yaw = math.radians(self.yaw)
        return _CABIN[0] * math.cos(yaw), _CABIN[1] * math.sin(yaw), _CABIN[2]

    def lens(self) -> Lens | None:
        """None for a pinhole."""
        model = self.distortion_model, self.distortion
        return None if is_pinhole(*model) else Lens(*model)


class LidarSpec(Mounted):
    """A spinning LiDAR. Its elevations and bearings are in its own frame."""

    rate: Rate = 10.0
    phase: float = Field(0.03, ge=0, le=0.1)  # real sensors do not fire together
    beams: int = Field(64, ge=4, le=128)
    lowest: float = Field(-15.0, ge=-89, lt=0)
    highest: float = Field(4.0, ge=0, le=89)
    field_of_view: float = Field(90.0, ge=10, le=360)
    facing: Angle = 0.0  # the bearing of the middle of its field of view
    step: float = Field(0.2, ge=0.05, le=2)
    reach: float = Field(120.0, ge=10, le=400)  # where half of the returns from 10 % reflectivity are lost
    sweep_time: float = Field(0.0, ge=0, le=1)  # from a sweep's first point to its last
    stamp: Literal["start", "end"] = "start"  # of the sweep
    point_times: bool = False  # whether the cloud has a `time` field

    @model_validator(mode="after")
    def _sweeps_do_not_overlap(self) -> LidarSpec:
        if self.sweep_time * self.rate > 1:
            raise ValueError("sweep_time must not be longer than 1 / rate")
        return self

    @property
    def usual_place(self) -> tuple[float, float, float]:
        """On the roof."""
        return 0.6, 0.0, 1.85


class RadarSpec(Mounted):
    """A Doppler radar."""

    rate: Rate = 10.0
    phase: float = Field(0.06, ge=0, le=0.1)
    field_of_view: float = Field(70.0, ge=10, le=160)
    reach: float = Field(180.0, ge=10, le=400)  # where half of a car's returns are lost

    @property
    def usual_place(self) -> tuple[float, float, float]:
        """In the front bumper."""
        return 3.4, 0.0, 0.55
