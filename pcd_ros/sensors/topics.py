"""Which topic plays which role: the ones named, or else every camera and the only other topic that fits."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import PurePosixPath
from typing import Any

from pcd_ros.sensors.headers import UNREADABLE
from pcd_ros.sensors.images import is_depth_image
from pcd_ros.sensors.radar import doppler_fields
from pcd_ros.sensors.topic_names import (
    TRANSPORTS,
    camera_key,
    forward_first,
    named_rectified,
    namespace,
    nearest,
    preference,
    without_transport,
)
from pcd_ros.sensors.topic_names import absolute as absolute
from pcd_ros.sensors.types import CameraTopics, Role
from pcd_ros.settings.inputs import UNUSED as UNUSED
from pcd_ros.settings.inputs import InputSettings

CLOUD = "sensor_msgs/msg/PointCloud2"
RADAR_SCAN = "radar_msgs/msg/RadarScan"
RADAR_TRACKS = "radar_msgs/msg/RadarTracks"
TYPES: dict[Role, tuple[str, ...]] = {
    Role.IMAGE: ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"),
    Role.CAMERA_INFO: ("sensor_msgs/msg/CameraInfo",),
    Role.LIDAR: (CLOUD,),
    Role.RADAR: (RADAR_SCAN, RADAR_TRACKS, CLOUD),
    Role.MOTION: (
        "nav_msgs/msg/Odometry",
        "geometry_msgs/msg/TwistStamped",
        "geometry_msgs/msg/TwistWithCovarianceStamped",
        "geometry_msgs/msg/Twist",
    ),
    Role.TF: ("tf2_msgs/msg/TFMessage",),
    Role.TF_STATIC: ("tf2_msgs/msg/TFMessage",),
    Role.DETECTIONS: ("vision_msgs/msg/Detection2DArray",),
    Role.OBJECTS: ("vision_msgs/msg/Detection3DArray",),
    Role.REFERENCES: ("pcd_ros/msg/ReferenceArray",),
}
# Depth images, other transports, and the panoramas that an Ouster LiDAR publishes.
_NOT_A_CAMERA = re.compile(r"/depth/|depth_to_|[dD]epth[^/]*$|/(zstd|(range|signal|reflec|nearir)_image2?)$")
_COMMAND = re.compile(r"(?<![a-z])(cmd|command)(?![a-z])")  # a velocity that is asked for, not measured

Peek = Callable[[str], Any]  # a topic's first message; None if none has come


@dataclass(frozen=True)
class Selection:
    """The topics to read, and what stands in the way of the others."""

    roles: dict[str, Role] = field(default_factory=dict)  # by topic; only those that are there
    problems: dict[Role, str] = field(default_factory=dict)  # one line each; an optional input's absence is none
    several: dict[Role, list[str]] = field(default_factory=dict)  # the topics that fit, where the user must pick
    cameras: tuple[CameraTopics, ...] = ()  # as in the settings, even if not there yet; else the forward one first
    left_out: dict[str, str] = field(default_factory=dict)  # by topic, why what looks like an input is not read

    def topics(self, role: Role) -> list[str]:
        """The topics chosen for `role`."""
        return [topic for topic, chosen in self.roles.items() if chosen is role]


def choose_inputs(topics: dict[str, str], inputs: InputSettings, peek: Peek) -> Selection:
    """Give roles to `topics`, a type by name. `peek` is asked only about images and clouds."""
    search = _Search(topics, inputs, peek)
    images = search.named(Role.IMAGE) or search.cameras()
    detections = search.named(Role.DETECTIONS)
    references = search.named(Role.REFERENCES)
    search.settle(Role.OBJECTS, list)
    search.settle(Role.MOTION, search.measured_motion)
    if not (references and all(references)) and not inputs.objects:
        search.settle(Role.LIDAR, lambda: search.range_sensors(Role.LIDAR))
        search.settle(Role.RADAR, lambda: search.range_sensors(Role.RADAR))
    projects = search.has(Role.LIDAR, Role.RADAR, Role.OBJECTS)
    if not projects and not inputs.references:
        references = search.references(images)
    if not projects and not search.has(Role.REFERENCES):
        search.problems[Role.LIDAR] = "no range sensor: no LiDAR, radar or ReferenceArray topic has data"
    cameras = tuple(
        CameraTopics(image, info or search.camera_info(image, boxes, projects and not supplied), boxes, supplied)
        for image, info, boxes, supplied in zip_longest(
            images, search.named(Role.CAMERA_INFO), detections, references, fillvalue=""
        )
        if images
    )
    search.add_transforms()
    return Selection(search.roles, search.problems, search.several, cameras, search.left_out)


class _Search:
    """One pass over the topics."""

    def __init__(self, topics: dict[str, str], inputs: InputSettings, peek: Peek) -> None:
        self.roles: dict[str, Role] = {}
        self.problems: dict[Role, str] = {}
        self.several: dict[Role, list[str]] = {}
        self.left_out: dict[str, str] = {}
        self._types, self._inputs, self._peek = topics, inputs, peek

    def named(self, role: Role) -> list[str]:
        """Take the topics that the settings name for `role`. An entry that names none stays, empty."""
        return ["" if name in ("", UNUSED) else self._take(role, absolute(name)) for name in self._setting(role)]

    def has(self, *roles: Role) -> bool:
        """Whether any of `roles` has a topic, or would have once its problem is mended."""
        return any(role in self.roles.values() or role in self.problems for role in roles)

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
            self.problems[Role.IMAGE] = f"no camera: {why}"
        elif listed and (listed, len(found)) != (1, 1):
            self._ask(Role.IMAGE, best, "the image of each camera, in the order of the other lists")
        elif boxes and len({*map(named_rectified, found[0])}) > 1:
            self._ask(Role.IMAGE, found[0], "the one that the boxes are drawn on")
        else:
            return [self._take(Role.IMAGE, topic) for topic in best]
        return []

    def camera_info(self, image: str, detections: str, needed: bool) -> str:
        """Take the CameraInfo of a camera that has none named."""
        named = {absolute(name) for name in self._inputs.camera_info}
        found = [info for info in self._camera_infos(image or detections) if info not in {*self.roles, *named}]
        if image and not needed:
            found = found[:1]
        elif not found:
            self.problems[Role.CAMERA_INFO] = f"no CameraInfo topic goes with the camera of {image or detections}"
        return self._take_only(Role.CAMERA_INFO, found)

    def references(self, images: list[str]) -> list[str]:
        """Take the only ReferenceArray topic, for the only camera."""
        found = self.of_type(Role.REFERENCES)
        if found and len(images) > 1:
            self._ask(Role.REFERENCES, found, "one for each camera of inputs.image")
            return []
        return [self._take_only(Role.REFERENCES, found)]

    def range_sensors(self, role: Role) -> list[str]:
        taken = {absolute(name) for name in self._inputs.lidar + self._inputs.radar}
        return [topic for topic in self.of_type(role) if topic not in taken and self._sensor_on(topic) is role]

    def measured_motion(self) -> list[str]:
        return [topic for topic in self.of_type(Role.MOTION) if not _COMMAND.search(topic)]

    def add_transforms(self) -> None:
        """Take /tf and /tf_static, or where a namespace has taken them along, those."""
        for role in (Role.TF, Role.TF_STATIC):
            name = f"/{role.value}"
            found = [topic for topic in self.of_type(role) if topic.endswith(name)]
            self.roles.update(dict.fromkeys([name] if name in found else found, role))

    def _images(self) -> list[str]:
        """The image topics but for our own overlays."""
        ours = {PurePosixPath("/pcd")} | {
            namespace(topic) for topic, name in self._types.items() if _is_our_output(name)
        }
        return [
            topic
            for topic in self.of_type(Role.IMAGE)
            if not ("/overlay" in topic and any(PurePosixPath(topic).is_relative_to(home) for home in ours))
        ]

    def _images_by_camera(self) -> list[list[str]]:
        """The image topics of each camera, the best first. Beside calibrated cameras, one that is not is left out."""
        images = self._images()
        forms: dict[tuple[str, ...], list[str]] = {}
        for topic in sorted(images, key=preference):
            source = without_transport(topic)
            if _NOT_A_CAMERA.search(source) or (source != topic and source in images):
                continue
            if (message := self._first(topic)) is None or not is_depth_image(message):
                forms.setdefault(camera_key(topic), []).append(topic)
        calibrated: dict[str, list[str]] = {}
        for topics in forms.values():
            for info in self._camera_infos(topics[0])[:1]:
                if topics[0] in nearest(info, (other[0] for other in forms.values())):
                    calibrated.setdefault(info, topics)
        cameras = list(calibrated.values() or forms.values())
        self.left_out |= {
            topics[0]: "it has no CameraInfo of its own" for topics in forms.values() if topics not in cameras
        }
        return sorted(cameras, key=lambda topics: forward_first(topics[0]))

    def _camera_infos(self, topic: str) -> list[str]:
        """Those nearest to `topic` by name, leaving out any that stands beside another camera's image."""
        own = namespace(topic)
        above = set(own.parents) - {PurePosixPath("/")}
        others = [other for other in self.of_type(Role.IMAGE) if camera_key(other) != camera_key(topic)]
        taken = {namespace(other) for other in others} - above - {own}
        return nearest(topic, (info for info in self.of_type(Role.CAMERA_INFO) if namespace(info) not in taken))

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
            fault = f"is a {self._types[topic]}" if topic in self._types else "is not there"
            others = ", ".join(self.of_type(role)) or "none"
            self.problems[role] = f"inputs.{role.value} names {topic}, which {fault}; topics of its type: {others}"
        return topic

    def _take_only(self, role: Role, found: list[str]) -> str:
        if len(found) > 1:
            self._ask(role, found, "one or more" if role in (Role.LIDAR, Role.RADAR) else "one")
        return self._take(role, found[0]) if len(found) == 1 else ""

    def _ask(self, role: Role, found: list[str], what: str) -> None:
        self.several[role] = found
        self.problems[role] = f"several topics fit: {', '.join(found)}; set inputs.{role.value} to {what}"

    def _sensor_on(self, topic: str) -> Role | None:
        if self._types[topic] != CLOUD:
            return Role.RADAR
        message = self._first(topic)
        if message is None or not message.fields:
            return None
        return Role.RADAR if doppler_fields(message) else Role.LIDAR

    def _first(self, topic: str) -> Any:
        try:
            return self._peek(topic)
        except UNREADABLE:
            return None


def _is_our_output(type_name: str) -> bool:
    return type_name.startswith("pcd_ros/") and type_name not in TYPES[Role.REFERENCES]
