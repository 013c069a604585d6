"""What a scenario file can say. Lengths are metres, times are seconds from the start, angles are degrees."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, field_validator, model_validator

from pcd_ros.errors import InputError
from pcd_ros.sensors.types import CameraTopics
from pcd_ros.settings import Settings
from pcd_ros.settings.expectations import Expectation
from pcd_ros.settings.faults import WEATHER_KINDS, Fault, camera_named
from pcd_ros.settings.file import read_yaml, validated
from pcd_ros.settings.group import Group
from pcd_ros.simulation.actors import CLASS_OF_KIND, ActorSpec, Traffic

BUILT_IN = Path(__file__).parent / "scenarios"

Rate = Annotated[float, Field(ge=0, le=100)]  # Hz; 0 leaves the sensor out
CameraName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9]*(_[a-z0-9]+)*$")]  # it becomes part of topics and frames

_LEAST_PACE = 2.0  # m/s; a drive along a route is given the time for this, and a minute more
_TIGHTEST_BEND = 40.0  # m; the left row of trees is 15.5 m from the vehicle's lane


class CameraSpec(Group):
    """A level pinhole camera."""

    rate: float = Field(10.0, ge=0.1, le=100)
    width: int = Field(960, ge=64, le=3840)
    height: int = Field(540, ge=64, le=2160)
    field_of_view: float = Field(52.0, ge=10, le=120)
    encoding: Literal["jpeg", "bgr8"] = "jpeg"
    yaw: float = Field(0.0, ge=-180, le=180)  # where it looks, left of straight ahead
    phase: float = Field(0.0, ge=0, le=0.1)  # the time of its first picture


class LidarSpec(Group):
    """A spinning LiDAR on the roof."""

    rate: Rate = 10.0
    beams: int = Field(64, ge=4, le=128)
    lowest: float = Field(-15.0, ge=-45, lt=0)
    highest: float = Field(4.0, ge=0, le=45)
    field_of_view: float = Field(90.0, ge=10, le=360)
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


class RadarSpec(Group):
    """A Doppler radar in the front bumper."""

    rate: Rate = 10.0
    field_of_view: float = Field(70.0, ge=10, le=160)
    reach: float = Field(180.0, ge=10, le=400)  # where half of a car's returns are lost


class VehicleSpec(Group):
    """The vehicle's footprint around the origin of its frame."""

    front: float | None = Field(None, gt=0, le=30)  # left out, `envelope.bumper_offset`
    rear: float = Field(1.0, ge=0, le=30)
    width: float = Field(1.8, gt=0, le=3.5)


class DetectorSpec(Group):
    """A scripted detector: how far it finds each class on a clear day."""

    vehicle: NonNegativeFloat = 80.0
    pedestrian: NonNegativeFloat = 50.0
    cyclist: NonNegativeFloat = 60.0


class Scenario(Group):
    """A drive along a two-lane road."""

    duration: float = Field(30.0, ge=0.1, le=86_400)
    length: float | None = Field(None, gt=0, le=100_000)  # of the route; `duration` is then the time allowed
    seed: int = Field(0, ge=0)
    speed: tuple[tuple[NonNegativeFloat, float], ...] = Field(((0.0, 12.0),), min_length=1)
    slope: float = Field(0.0, ge=-0.1, le=0.1)  # the road's grade 50 m ahead, against the vehicle's own
    side_slope: float = Field(0.0, ge=-0.2, le=0.2)  # the ground's grade 10 m to either side, rising outwards
    bend: float = Field(0.0, ge=-100_000, le=100_000)  # the radius, positive to the left; 0 is straight
    poles: bool = True
    street_lights: bool = False
    vehicle: VehicleSpec = VehicleSpec()
    camera: CameraSpec = CameraSpec()
    cameras: dict[CameraName, CameraSpec] = {}  # in place of the one camera, whose keys are their defaults
    lidar: LidarSpec = LidarSpec()
    radar: RadarSpec = RadarSpec()
    detector: DetectorSpec | None = None
    actors: tuple[ActorSpec, ...] = ()
    traffic: Traffic = Traffic()
    weather: dict[str, Fault] = {}
    faults: dict[str, Fault] = {}
    expectations: dict[str, Expectation] = {}

    @model_validator(mode="before")
    @classmethod
    def _defaults_of_a_ring(cls, given: Any) -> Any:
        if not (isinstance(given, dict) and isinstance(ring := given.get("cameras"), dict) and ring):
            return given

        def over(defaults: Any, own: Any) -> Any:
            return defaults | own if isinstance(defaults, dict) and isinstance(own, dict) else own

        cameras = {name: over(given.get("camera"), own) for name, own in ring.items()}
        return given | {"cameras": cameras, "lidar": over({"field_of_view": 360}, given.get("lidar", {}))}

    @model_validator(mode="before")
    @classmethod
    def _time_for_the_route(cls, given: Any) -> Any:
        if isinstance(given, dict) and isinstance(length := given.get("length"), int | float) and length > 0:
            return {"duration": 60 + length / _LEAST_PACE} | given
        return given

    @field_validator("speed", mode="before")
    @classmethod
    def _constant_or_schedule(cls, given: Any) -> Any:
        return ((0.0, given),) if isinstance(given, int | float) else given

    @model_validator(mode="after")
    def _is_consistent(self) -> Scenario:
        times = [time for time, _ in self.speed]
        if times != sorted(set(times)):
            raise ValueError("speed must be a number, or [time, speed] pairs with rising times")
        if 0 < abs(self.bend) < _TIGHTEST_BEND:
            raise ValueError(f"bend is a radius of at least {_TIGHTEST_BEND:g} m, or 0 for a straight road")
        if self.bend and self.side_slope:
            raise ValueError("side_slope needs a straight road")
        if self.length and (min(speed for _, speed in self.speed) < 0 or not self.speed[-1][1]):
            raise ValueError("a route with a length is driven forwards, and its last speed must be above 0")
        if self.street_lights and not self.poles:
            raise ValueError("street_lights need poles")
        for name, change in self.weather.items():
            if change.kind not in WEATHER_KINDS:
                raise ValueError(f"weather.{name} is {change.kind}, which belongs under faults")
            if name in self.faults:
                raise ValueError(f"{name!r} names both a change of weather and a fault")
            if change.camera:
                raise ValueError(f"weather.{name} reaches every camera; for one camera, put it under faults")
        for name, fault in self.faults.items():
            if unknown := set(fault.actors) - {*CLASS_OF_KIND, *CLASS_OF_KIND.values()}:
                raise ValueError(f"faults.{name}.actors names {min(unknown)}; the kinds are {', '.join(CLASS_OF_KIND)}")
        self.settings(Settings())
        return self

    @property
    def ring(self) -> dict[str, CameraSpec]:
        """The cameras by name. The name of the one camera is empty."""
        return self.cameras or {"": self.camera}

    def scripted(self) -> Scenario:
        """The same drive with a scripted detector."""
        return self.model_copy(update={"detector": self.detector or DetectorSpec()})

    def topics_of(self, camera: str) -> CameraTopics:
        """The topics of one camera of the `ring`."""
        under = f"/camera/{camera}".rstrip("/")
        image = f"{under}/image_raw" + ("/compressed" if self.ring[camera].encoding == "jpeg" else "")
        return CameraTopics(image, f"{under}/camera_info", f"{under}/detections" if self.detector else "")

    def faults_of(self, camera: str) -> list[Fault]:
        """The faults that are not meant for another camera of the `ring`."""
        images, own = [self.topics_of(each).image for each in self.ring], self.topics_of(camera).image
        return [
            fault
            for name, fault in self.faults.items()
            if not fault.camera or camera_named(fault.camera, images, f"the fault {name}") == own
        ]

    def settings(self, base: Settings) -> Settings:
        """`base` with this scenario's expectations, and with the topics of its scripted detector.

        The expectations' times are spelt out, since the scenario's faults are in the data.
        """
        events, expectations = self.weather | self.faults | base.faults, self.expectations | base.expectations
        update: dict[str, Any] = {"expectations": {name: each.timed(events) for name, each in expectations.items()}}
        if self.vehicle.front and "bumper_offset" not in base.envelope.model_fields_set:
            update["envelope"] = base.envelope.model_copy(update={"bumper_offset": self.vehicle.front})
        if self.detector:
            cameras = [self.topics_of(name) for name in self.ring]
            topics = {key: tuple(getattr(each, key) for each in cameras) for key in ("image", "detections")}
            update["inputs"] = base.inputs.model_copy(update=topics)
        return base.model_copy(update=update)


def built_in_names() -> list[str]:
    """The scenarios that ship with the package."""
    return sorted(path.stem for path in BUILT_IN.glob("*.yaml"))


def is_scenario(name_or_path: str) -> bool:
    """Whether this names a scenario and not a recording."""
    path = Path(name_or_path)
    is_yaml = path.suffix.lower() in (".yaml", ".yml") and path.name != "metadata.yaml"
    return is_yaml or name_or_path in built_in_names() or not path.exists()


def load_scenario(name_or_path: str | Path, seed: int | None = None) -> Scenario:
    """A built-in scenario or a YAML file, with `seed` in place of its own."""
    names = built_in_names()
    path = BUILT_IN / f"{name_or_path}.yaml" if name_or_path in names else Path(name_or_path)
    if not path.is_file():
        raise InputError(f"{name_or_path} is neither a file nor a built-in scenario ({', '.join(names)})")
    tree = read_yaml(path) | ({} if seed is None else {"seed": seed})
    try:
        return validated(Scenario, tree)
    except InputError as error:
        raise InputError(f"{name_or_path}: {error}") from None
