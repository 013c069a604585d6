"""What a scenario file can say. Lengths are metres, times are seconds from the start, angles are degrees."""

from __future__ import annotations

from collections import Counter
from dataclasses import astuple
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, NonNegativeFloat, field_validator, model_validator

from pcd_ros.errors import InputError
from pcd_ros.files import write_whole
from pcd_ros.sensors.types import CameraTopics
from pcd_ros.settings import Settings
from pcd_ros.settings.expectations import Expectation
from pcd_ros.settings.faults import WEATHER_KINDS, Fault, camera_named
from pcd_ros.settings.file import validated
from pcd_ros.settings.group import Group
from pcd_ros.settings.inputs import InputSettings
from pcd_ros.simulation.actors import ActorSpec, Traffic, require_known
from pcd_ros.simulation.failures import Detector3dSpec, DetectorSpec
from pcd_ros.simulation.road import TIGHTEST_BEND, Bend, Road, require_open_course
from pcd_ros.simulation.scenario_files import built_in_names as built_in_names
from pcd_ros.simulation.scenario_files import read_keys, scenario_text
from pcd_ros.simulation.sensor_specs import LOWEST_MOUNT, CameraSpec, LidarSpec, Mounted, RadarSpec, VehicleSpec

TRUTH_TOPIC, ODOMETRY_FRAME = "/truth/objects", "odom"

SensorName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9]*(_[a-z0-9]+)*$")]  # it becomes part of topics and frames

_LEAST_PACE = 2.0  # m/s; a drive along a route is given the time for this, and a minute more


class Scenario(Group):
    """A drive along a two-lane road."""

    duration: float = Field(30.0, ge=0.1, le=86_400)
    length: float | None = Field(None, gt=0, le=100_000)  # of the route; `duration` is then the time allowed
    by_place: bool = False  # weather and failures come where a vehicle that keeps to `speed` would meet them
    seed: int = Field(0, ge=0)
    profile: str = ""  # to start from unless the settings name one; in a file, relative to that file
    speed: tuple[tuple[NonNegativeFloat, float], ...] = Field(((0.0, 12.0),), min_length=1)
    slope: float = Field(0.0, ge=-0.1, le=0.1)  # the road's grade 50 m ahead, against the vehicle's own
    side_slope: float = Field(0.0, ge=-0.2, le=0.2)  # the ground's grade 10 m to either side, rising outwards
    bend: float = Field(0.0, ge=-100_000, le=100_000)  # the radius, positive to the left; 0 is straight
    bends: tuple[Bend, ...] = ()  # in place of the one `bend`
    poles: bool = True
    street_lights: bool = False
    vehicle: VehicleSpec = VehicleSpec()
    camera: CameraSpec = CameraSpec()
    cameras: dict[SensorName, CameraSpec] = {}  # in place of the one camera, whose keys are their defaults
    lidar: LidarSpec = LidarSpec()
    lidars: dict[SensorName, LidarSpec] = {}  # likewise
    radar: RadarSpec = RadarSpec()
    detector: DetectorSpec | None = None
    detector_3d: Detector3dSpec | None = None  # it is then under test, and `detector` is its witness
    actors: tuple[ActorSpec, ...] = ()
    traffic: Traffic = Traffic()
    weather: dict[str, Fault] = {}
    faults: dict[str, Fault] = {}
    expectations: dict[str, Expectation] = {}

    @model_validator(mode="before")
    @classmethod
    def _defaults_of_several(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given

        def over(defaults: Any, own: Any) -> Any:
            return defaults | own if isinstance(defaults, dict) and isinstance(own, dict) else own

        if given.get("cameras"):
            given = given | {"lidar": over({"field_of_view": 360}, given.get("lidar", {}))}
        for one, several in (("camera", "cameras"), ("lidar", "lidars")):
            if isinstance(named := given.get(several), dict):
                given = given | {several: {name: over(given.get(one), own) for name, own in named.items()}}
        return given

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
        if 0 < abs(self.bend) < TIGHTEST_BEND:
            raise ValueError(f"bend is a radius of at least {TIGHTEST_BEND:g} m, or 0 for a straight road")
        if self.bend and self.side_slope:
            raise ValueError("side_slope needs a straight road")
        if self.bends and (self.bend or self.side_slope):
            raise ValueError("bends cannot be combined with bend or side_slope")
        require_open_course(self.bends)
        if self.length and (min(speed for _, speed in self.speed) < 0 or not self.speed[-1][1]):
            raise ValueError("a route with a length is driven forwards, and its last speed must be above 0")
        if self.by_place and (self.faults or not self.length):
            raise ValueError("by_place needs a route with a length, and no faults, which go by the clock")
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
            require_known(fault.actors, f"faults.{name}.actors")
        self.settings(Settings())
        return self

    @model_validator(mode="after")
    def _sensors_can_be_told_apart(self) -> Scenario:
        mounts = self.mounts()
        topics = [topic for name in self.ring for topic in astuple(self.topics_of(name)) if topic]
        topics += [*map(self.lidar_topic, self.all_lidars), self.radar_topic, self.vehicle.motion_topic]
        topics += ["/tf", "/tf_static", TRUTH_TOPIC, *([self.detector_3d.topic] if self.detector_3d else [])]
        frames = [*(frame for frame, _ in mounts), self.vehicle.frame, ODOMETRY_FRAME]
        for kind, names in (("topic", topics), ("frame", frames)):
            if twice := [name for name, count in Counter(names).items() if count > 1]:
                raise ValueError(f"the {kind} {twice[0]} is used twice; give each sensor its own")
        for frame, sensor in mounts:
            if sensor.place_on(self.vehicle)[2] < LOWEST_MOUNT:
                raise ValueError(f"{frame} is not above the ground; check its position and vehicle.origin_height")
        return self

    @property
    def all_lidars(self) -> dict[str, LidarSpec]:
        """The LiDARs by name. The name of the one LiDAR is empty."""
        return self.lidars or {"": self.lidar}

    @property
    def ring(self) -> dict[str, CameraSpec]:
        """The cameras by name. The name of the one camera is empty."""
        return self.cameras or {"": self.camera}

    @property
    def under_test(self) -> DetectorSpec | None:
        """The scripted detector that is scored, if there is one."""
        return self.detector_3d or self.detector

    def scripted(self) -> Scenario:
        """The same drive with a scripted detector."""
        return self if self.under_test else self.model_copy(update={"detector": DetectorSpec()})

    def topics_of(self, camera: str) -> CameraTopics:
        """The topics of one camera of the `ring`."""
        spec, under = self.ring[camera], f"/camera/{camera}".rstrip("/")
        image = spec.topic or f"{under}/image_raw" + ("/compressed" if spec.encoding == "jpeg" else "")
        detections = (spec.detections_topic or f"{under}/detections") if self.detector else ""
        return CameraTopics(image, spec.info_topic or f"{under}/camera_info", detections)

    def lidar_topic(self, name: str) -> str:
        """The topic of one of `all_lidars`."""
        return self.all_lidars[name].topic or f"/lidar/{name}".rstrip("/") + "/points"

    @property
    def radar_topic(self) -> str:
        """The radar's topic."""
        return self.radar.topic or "/radar/scan"

    def camera_frame(self, name: str) -> str:
        """The optical frame of one camera of the `ring`."""
        return self.ring[name].frame or f"{name or 'camera'}_optical"

    def lidar_frame(self, name: str) -> str:
        """The frame of one of `all_lidars`."""
        return self.all_lidars[name].frame or f"{name}_lidar".lstrip("_")

    @property
    def radar_frame(self) -> str:
        """The radar's frame."""
        return self.radar.frame or "radar"

    def mounts(self) -> list[tuple[str, Mounted]]:
        """Each sensor with its frame."""
        return [
            *((self.camera_frame(name), spec) for name, spec in self.ring.items()),
            *((self.lidar_frame(name), spec) for name, spec in self.all_lidars.items()),
            (self.radar_frame, self.radar),
        ]

    def road(self) -> Road:
        """The course of the vehicle's lane."""
        return Road(self.slope, self.side_slope, self.bend, self.bends)

    def faults_of(self, camera: str) -> list[Fault]:
        """The faults that are not meant for another camera of the `ring`."""
        images, own = [self.topics_of(each).image for each in self.ring], self.topics_of(camera).image
        return [
            fault
            for name, fault in self.faults.items()
            if not fault.camera or camera_named(fault.camera, images, f"the fault {name}") == own
        ]

    def settings(self, base: Settings) -> Settings:
        """`base` with this scenario's expectations, and with what it says of the vehicle and its topics.

        The expectations' times are spelt out, since the scenario's faults are in the data.
        """
        events, expectations = self.weather | self.faults | base.faults, self.expectations | base.expectations
        update: dict[str, Any] = {"expectations": {name: each.timed(events) for name, each in expectations.items()}}
        if self.vehicle.frame != VehicleSpec().frame:
            update["base_frame"] = self.vehicle.frame
        if self.vehicle.front and "bumper_offset" not in base.envelope.model_fields_set:
            update["envelope"] = base.envelope.model_copy(update={"bumper_offset": self.vehicle.front})
        if self.profile and not base.envelope.profile:
            update["envelope"] = update.get("envelope", base.envelope).model_copy(update={"profile": self.profile})
        if inputs := self._inputs(base.inputs):
            update["inputs"] = base.inputs.model_copy(update=inputs)
        return base.model_copy(update=update)

    def _inputs(self, base: InputSettings) -> dict[str, Any]:
        """What the chain could not be sure to find by itself."""
        cameras, inputs = [self.topics_of(name) for name in self.ring], dict[str, Any]()
        own_names = any(spec.topic or spec.info_topic for spec in self.ring.values())
        if self.detector or (own_names and not base.image and not self.detector_3d):
            keys = ["image", *(["camera_info"] if own_names else []), *(["detections"] if self.detector else [])]
            inputs |= {key: tuple(getattr(each, key) for each in cameras) for key in keys}
        if self.detector_3d:
            inputs["detections_3d"] = (self.detector_3d.topic,)
        if self.lidars and not base.lidar:
            inputs["lidar"] = tuple(self.lidar_topic(name) for name, spec in self.lidars.items() if spec.rate)
        if any(spec.lens() for spec in self.ring.values()):
            inputs["image_geometry"] = "raw"
        return inputs


def write_scenario(scenario: Scenario, path: Path) -> None:
    """Write the file that gives this scenario again. It holds only the keys that were given."""
    write_whole(path, scenario_text(scenario.model_dump(mode="json", exclude_unset=True)).encode())


def is_scenario(name_or_path: str) -> bool:
    """Whether this names a scenario and not a recording."""
    path = Path(name_or_path)
    is_yaml = path.suffix.lower() in (".yaml", ".yml") and path.name != "metadata.yaml"
    return is_yaml or name_or_path in built_in_names() or not path.exists()


def load_scenario(name_or_path: str | Path, seed: int | None = None) -> Scenario:
    """A built-in scenario or a YAML file, or several joined by +, with `seed` in place of its own."""
    parts = [str(name_or_path)] if Path(name_or_path).is_file() else str(name_or_path).split("+")
    tree = read_keys(parts, Path(), ()) | ({} if seed is None else {"seed": seed})
    try:
        return validated(Scenario, tree)
    except InputError as error:
        raise InputError(f"{name_or_path}: {error}") from None
