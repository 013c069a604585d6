"""Which topics to read."""

from __future__ import annotations

from itertools import zip_longest
from typing import Literal

from pydantic import ValidationInfo, field_validator, model_validator

from pcd_ros.settings.group import Group

UNUSED = "none"  # in place of a topic: do without this input
PER_CAMERA = ("image", "camera_info", "detections", "references")  # lists with one entry for each camera


class InputSettings(Group):
    """An input left empty is found among the topics, and `none` does without it. One topic needs no list."""

    image: tuple[str, ...] = ()
    """The image or video topic of each camera. Empty takes every camera that is found."""
    camera_info: tuple[str, ...] = ()
    """The CameraInfo topic of each camera, in the order of `image`."""
    lidar: tuple[str, ...] = ()
    """Topics of point clouds, depth images or LaserScans."""
    radar: tuple[str, ...] = ()
    """Radar topics: RadarScan, RadarTracks or PointCloud2."""
    motion: str = ""
    """Twist, odometry or VelocityReport topic."""
    position: str = ""
    """NavSatFix topic, which tells where things happened. Without one, tf or the odometry does."""
    detections: tuple[str, ...] = ()
    """Your own 2D detections for each camera, in the order of `image`. `none` keeps the built-in detector."""
    detections_3d: tuple[str, ...] = ()
    """3D detectors to score in place of the cameras. Only cameras that are named are then read, as witnesses."""
    objects: str = ""
    """Your own 3D objects, which serve as the reference beside the range sensors. Used only when named."""
    references: tuple[str, ...] = ()
    """The ReferenceArray topic of each camera. Found by itself only where there is no range sensor."""
    image_geometry: Literal["auto", "raw", "rectified"] = "auto"
    """Whether the lens distortion is still in the images. `auto` goes by each topic's name, such as `image_rect`."""
    image_bits: Literal[0, 8, 10, 12, 14, 16] = 0
    """How many bits of a 16-bit image the cameras fill. 0 learns it from each one's brightest pixel so far."""

    @property
    def reads_cameras(self) -> bool:
        """Whether any camera is wanted: to be scored, or as a 3D detector's witness."""
        return not self.detections_3d or any(name != UNUSED for name in self.image + self.detections)

    @field_validator("detections_3d")
    @classmethod
    def _each_detector_once(cls, topics: tuple[str, ...]) -> tuple[str, ...]:
        named = tuple(topic for topic in topics if topic not in ("", UNUSED))
        if len({topic.strip("/") for topic in named}) < len(named):
            raise ValueError("a topic is named twice")
        return named

    @field_validator(*PER_CAMERA)
    @classmethod
    def _one_topic_for_each_camera(cls, topics: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        if info.field_name == "camera_info" and UNUSED in topics:
            raise ValueError("CameraInfo cannot be left out; leave this empty to have its topic found")
        if info.field_name == "detections":
            topics = tuple("" if topic == UNUSED else topic for topic in topics)
        named = [topic.strip("/") for topic in topics if topic not in ("", UNUSED)]
        if len(set(named)) < len(named):
            raise ValueError("two cameras cannot share a topic")
        if info.field_name == "image" and any(topics) and not all(topics):
            raise ValueError("name the topic of every camera, or of none")
        return topics if any(topics) else ()

    @field_validator("image_bits", mode="before")
    @classmethod
    def _number_in_quotes(cls, bits: object) -> object:
        return int(bits) if isinstance(bits, str) and bits.isdecimal() else bits

    @field_validator("objects")
    @classmethod
    def _unused_unless_named(cls, topic: str) -> str:
        return "" if topic == UNUSED else topic

    @model_validator(mode="after")
    def _lists_agree(self) -> InputSettings:
        lengths = {name: len(topics) for name in PER_CAMERA if (topics := getattr(self, name))}
        if self.references == (UNUSED,):
            del lengths["references"]
        if len(set(lengths.values())) > 1:
            counts = ", ".join(f"{name} has {length}" for name, length in lengths.items())
            raise ValueError(f"each list needs one entry for each camera, in the same order: {counts}")
        if self.reads_cameras and (UNUSED, "") in zip_longest(self.image, self.detections, fillvalue=""):
            raise ValueError("the camera cannot be left out unless inputs.detections names its detections")
        return self

    @model_validator(mode="after")
    def _no_detector_judges_itself(self) -> InputSettings:
        references = {topic.strip("/") for topic in (self.objects, *self.lidar, *self.radar)}
        if both := [topic for topic in self.detections_3d if topic.strip("/") in references]:
            raise ValueError(f"{both[0]} is under detections_3d, so it cannot also be its own reference")
        return self
