"""Which topic plays which role: the ones named, or else every camera and the only other topic that fits."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import PurePosixPath
from typing import Any

from pcd_ros.sensors.decoders import DECODERS
from pcd_ros.sensors.headers import UNREADABLE
from pcd_ros.sensors.images import is_depth_image, is_lidar_panorama
from pcd_ros.sensors.range_sensors import RangeSensors
from pcd_ros.sensors.topic_names import (
    TRANSPORTS,
    camera_infos,
    group_by_camera,
    may_be_a_camera,
    named_rectified,
    namespace,
)
from pcd_ros.sensors.topic_names import absolute as absolute
from pcd_ros.sensors.types import CameraTopics, Role
from pcd_ros.sensors.unread_types import what_it_is
from pcd_ros.sensors.video import VIDEO_TYPES
from pcd_ros.settings.inputs import UNUSED as UNUSED
from pcd_ros.settings.inputs import InputSettings

TYPES = {role: tuple(decoders) for role, decoders in DECODERS.items()}
_COMMAND = re.compile(r"(?<![a-z])(cmd|command)(?![a-z])")  # a velocity that is asked for, not measured

Peek = Callable[[str], Any]  # a topic's first message; None if none has come


@dataclass(frozen=True)
class Selection:
    """The topics to read, and what stands in the way of the others."""

    roles: dict[str, Role] = field(default_factory=dict)  # by topic; only those that are there
    # One line for each role and topic; the topic is empty where none was found. An optional input's absence is none.
    lacking: dict[tuple[Role, str], str] = field(default_factory=dict)
    several: dict[Role, list[str]] = field(default_factory=dict)  # the topics that fit, where the user must pick
    cameras: tuple[CameraTopics, ...] = ()  # as in the settings, even if not there yet; else the forward one first
    left_out: dict[str, str] = field(default_factory=dict)  # by topic, why what looks like an input is not read
    detectors_3d: tuple[str, ...] = ()  # as in the settings, even if not there yet; the cameras are then witnesses

    @property
    def problems(self) -> dict[Role, str]:
        """For each role that lacks a topic, the last line about it."""
        return {role: problem for (role, _), problem in self.lacking.items()}

    def topics(self, role: Role) -> list[str]:
        """The topics chosen for `role`."""
        return [topic for topic, chosen in self.roles.items() if chosen is role]


def choose_inputs(topics: dict[str, str], inputs: InputSettings, peek: Peek) -> Selection:
    """Give roles to `topics`, a type by name. `peek` is asked only about images and clouds."""
    search = _Search(topics, inputs, peek)
    detectors_3d = tuple(search.named(Role.DETECTIONS_3D))
    images = (search.named(Role.IMAGE) or search.cameras()) if inputs.reads_cameras else []
    detections = search.named(Role.DETECTIONS)
    references = search.named(Role.REFERENCES)
    search.settle(Role.OBJECTS, list)
    search.settle(Role.MOTION, search.measured_motion)
    search.add_position()
    if detectors_3d or not (references and all(references)):
        search.add_range_sensors()
    projects = search.has(Role.LIDAR, Role.RADAR, Role.OBJECTS, Role.DETECTIONS_3D)
    if not projects and not inputs.references:
        references = search.references(images)
    if not projects and not search.has(Role.REFERENCES):
        sensors = {topic: why for topic, why in search.left_out.items() if topics[topic] not in TYPES[Role.IMAGE]}
        unused = "".join(f"; {topic}: {why}" for topic, why in sensors.items())
        search.lacking[Role.LIDAR, ""] = f"no range sensor: no LiDAR, radar or ReferenceArray topic has data{unused}"
    infos = search.named(Role.CAMERA_INFO) if inputs.reads_cameras else []
    cameras = tuple(
        CameraTopics(image, info or search.camera_info(image, boxes, projects and not supplied), boxes, supplied)
        for image, info, boxes, supplied in zip_longest(images, infos, detections, references, fillvalue="")
        if images
    )
    search.add_depth_models()
    search.add_transforms()
    return Selection(search.roles, search.lacking, search.several, cameras, search.left_out, detectors_3d)


class _Search:
    """One pass over the topics."""

    def __init__(self, topics: dict[str, str], inputs: InputSettings, peek: Peek) -> None:
        self.roles: dict[str, Role] = {}
        self.lacking: dict[tuple[Role, str], str] = {}
        self.several: dict[Role, list[str]] = {}
        self.left_out: dict[str, str] = {}
        self._types, self._inputs, self._peek = topics, inputs, peek

    def named(self, role: Role) -> list[str]:
        """Take the topics that the settings name for `role`. An entry that names none stays, empty."""
        return ["" if name in ("", UNUSED) else self._take(role, absolute(name)) for name in self._setting(role)]

    def has(self, *roles: Role) -> bool:
        """Whether any of `roles` has a topic, or would have once its problem is mended."""
        return any(role in roles for role in (*self.roles.values(), *(role for role, _ in self.lacking)))

    def of_type(self, role: Role) -> list[str]:
        return sorted(topic for topic, type_name in self._types.items() if type_name in TYPES[role])

    def settle(self, role: Role, fitting: Callable[[], list[str]]) -> None:
        """Take the topics named for `role`, or else the only one of `fitting`."""
        if not self.named(role):
            self._take_only(role, fitting())

    def cameras(self) -> list[str]:
        """Take one image topic of every camera. In a log without images each camera's entry is empty."""
        inputs, found = self._inputs, self._images_by_camera()
        boxes = inputs.detections or tuple(name for name in inputs.references if name != UNUSED)
        listed = len(boxes or inputs.camera_info)
        if not found and inputs.detections and all(inputs.detections):
            return [""] * listed
        best = [forms[0] for forms in found]
        if not found:
            images = ", ".join(self._images())
            why = f"none of {images} looks like one; inputs.image can name it" if images else "no image or video topic"
            self.lacking[Role.IMAGE, ""] = f"no camera: {why}"
        elif listed and (listed, len(found)) != (1, 1):
            self._ask(Role.IMAGE, best, "the image of each camera, in the order of the other lists")
        elif boxes and len({*map(named_rectified, found[0])}) > 1:
            self._ask(Role.IMAGE, list(found[0]), "the one that the boxes are drawn on")
        else:
            return [self._take(Role.IMAGE, topic) for topic in best]
        return []

    def camera_info(self, image: str, detections: str, needed: bool) -> str:
        """Take the CameraInfo of a camera that has none named."""
        named = {absolute(name) for name in self._inputs.camera_info}
        infos = camera_infos(
            image or detections, tuple(self.of_type(Role.IMAGE)), tuple(self.of_type(Role.CAMERA_INFO))
        )
        found = [info for info in infos if info not in {*self.roles, *named}]
        if image and not needed:
            found = found[:1]
        elif not found:
            problem = f"no CameraInfo topic goes with the camera of {image or detections}"
            self.lacking[Role.CAMERA_INFO, ""] = problem
        return self._take_only(Role.CAMERA_INFO, found)

    def references(self, images: list[str]) -> list[str]:
        """Take the only ReferenceArray topic, for the only camera."""
        found = self.of_type(Role.REFERENCES)
        if found and len(images) > 1:
            self._ask(Role.REFERENCES, found, "one for each camera of inputs.image")
            return []
        return [self._take_only(Role.REFERENCES, found)]

    def add_range_sensors(self) -> None:
        """Take those that are named, or else those that are found. Beside 3D boxes they are never waited for."""
        inputs = self._inputs
        named = {absolute(name) for name in inputs.lidar + inputs.radar + inputs.detections_3d}
        lidars, radars = self.named(Role.LIDAR), self.named(Role.RADAR)
        if lidars and radars:
            return
        found = RangeSensors({topic: self._types[topic] for topic in self._types.keys() - named}, self._first)
        self.left_out |= found.left_out
        if not radars and not inputs.objects:
            self._take_only(Role.RADAR, found.radars)
        if lidars:
            return
        if inputs.objects and len(found.clouds) > 1:
            self.left_out |= dict.fromkeys(found.clouds, "several clouds fit; inputs.lidar adds one to the reference")
        else:
            self._take_only(Role.LIDAR, found.clouds)
        self.left_out |= found.passed_over()
        has_others = self.has(Role.RADAR, Role.OBJECTS)
        if not found.has_clouds and (has_others or not self.of_type(Role.REFERENCES)):
            self._take_only(Role.LIDAR, [] if has_others else found.depth_images())
            for topic in found.scans:
                self._take(Role.LIDAR, topic)

    def add_depth_models(self) -> None:
        """Take the CameraInfo of each depth image. It may be a colour camera's too."""
        images, infos = tuple(self.of_type(Role.IMAGE)), tuple(self.of_type(Role.CAMERA_INFO))
        for topic in [each for each in images if self.roles.get(each) is Role.LIDAR]:
            if found := camera_infos(topic, images, infos):
                self._take(Role.CAMERA_INFO, found[0])
            else:
                self.lacking[Role.LIDAR, topic] = f"no CameraInfo topic goes with the depth image {topic}"

    def add_position(self) -> None:
        """Take the NavSatFix that is named, or else the one that sounds best. Its absence stops nothing."""
        named, found = self._inputs.position, self.of_type(Role.POSITION)
        if named and named != UNUSED and absolute(named) not in found:
            self.left_out[absolute(named)] = "inputs.position names it, but there is no NavSatFix of that name"
        elif named != UNUSED and found:
            self._take(Role.POSITION, absolute(named) if named else max(found, key=lambda each: "filtered" in each))

    def measured_motion(self) -> list[str]:
        found = [topic for topic in self.of_type(Role.MOTION) if not _COMMAND.search(topic)]
        # Autoware makes its twists from the wheels' report.
        return [topic for topic in found if not self._types[topic].endswith("/VelocityReport")] or found

    def add_transforms(self) -> None:
        """Take /tf and /tf_static, or where a namespace has taken them along, those."""
        for role in (Role.TF, Role.TF_STATIC):
            name = f"/{role.value}"
            found = [topic for topic in self.of_type(role) if topic.endswith(name)]
            self.roles.update(dict.fromkeys([name] if name in found else found, role))

    def _images(self) -> list[str]:
        """The image topics but for our own overlays."""
        return [
            topic for topic in self.of_type(Role.IMAGE) if not ("/overlay" in topic and is_ours(topic, self._types))
        ]

    def _images_by_camera(self) -> tuple[tuple[str, ...], ...]:
        """The image topics of each camera. Beside calibrated cameras, one that is not is left out."""
        images = tuple(self._images())
        cameras, uncalibrated = group_by_camera(
            tuple(topic for topic in images if may_be_a_camera(topic, images) and self._shows_light(topic)),
            tuple(self.of_type(Role.IMAGE)),
            tuple(self.of_type(Role.CAMERA_INFO)),
        )
        self.left_out |= dict.fromkeys(uncalibrated, "it has no CameraInfo of its own")
        return cameras

    def _shows_light(self, topic: str) -> bool:
        message = None if self._types[topic] in VIDEO_TYPES else self._first(topic)
        if message is None:
            return True
        size = getattr(message, "width", 0), getattr(message, "height", 0)
        return not is_depth_image(message) and not is_lidar_panorama(*size)

    def _setting(self, role: Role) -> tuple[str, ...]:
        value = getattr(self._inputs, role.value)
        names = (value,) if isinstance(value, str) else value
        return names if any(names) else ()

    def _take(self, role: Role, topic: str) -> str:
        if role is Role.IMAGE and topic not in self._types:
            topic = next((topic + end for end in TRANSPORTS if topic + end in self._types), topic)
        if self._types.get(topic) in TYPES[role]:
            self.roles[topic] = role
        else:
            fault = f"is {what_it_is(self._types[topic])}" if topic in self._types else "is not there"
            pictures = self.of_type(Role.IMAGE) if role is Role.LIDAR else []
            others = ", ".join(each for each in self.of_type(role) if each not in pictures or "depth" in each) or "none"
            problem = f"inputs.{role.value} names {topic}, which {fault}; topics of its type: {others}"
            self.lacking[role, topic] = problem
        return topic

    def _take_only(self, role: Role, found: list[str]) -> str:
        if len(found) > 1:
            self._ask(role, found, "one or more" if role in (Role.LIDAR, Role.RADAR) else "one")
        return self._take(role, found[0]) if len(found) == 1 else ""

    def _ask(self, role: Role, found: list[str], what: str) -> None:
        self.several[role] = found
        self.lacking[role, ""] = f"several topics fit: {', '.join(found)}; set inputs.{role.value} to {what}"

    def _first(self, topic: str) -> Any:
        try:
            return self._peek(topic)
        except UNREADABLE:
            return None


def is_ours(topic: str, topics: dict[str, str]) -> bool:
    """Whether a topic lies in the namespace of our nodes, or of another chain of them."""
    outputs = (
        each for each, kind in topics.items() if kind.startswith("pcd_ros/") and kind not in TYPES[Role.REFERENCES]
    )
    return any(PurePosixPath(topic).is_relative_to(home) for home in (PurePosixPath("/pcd"), *map(namespace, outputs)))
