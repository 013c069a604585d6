"""Which range sensor is on a topic, by its type, its first message and its name."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from pcd_ros.sensors.decoders import CLOUD, DECODERS, PICTURES
from pcd_ros.sensors.images import is_depth_image
from pcd_ros.sensors.laser_scans import LASER_SCAN, PERMIT
from pcd_ros.sensors.packed_clouds import COMPRESSED_CLOUD, LIVOX_TYPES
from pcd_ros.sensors.radar import doppler_fields, is_object_list, is_radar_cloud
from pcd_ros.sensors.types import Role
from pcd_ros.sensors.unread_types import is_another_form, unread_sensors

_RADAR_NAME, _LIDAR_NAME = re.compile("radar"), re.compile("lidar|velodyne|ouster|livox|hesai|vlp")
_PASSED_OVER = "{} is read in its place; if it is another sensor, name both under inputs.lidar"


class RangeSensors:
    """Those among some topics, a type by name. `first` gives an image or cloud topic's first message, or None."""

    def __init__(self, types: dict[str, str], first: Callable[[str], Any]) -> None:
        self._types, self._first = dict(sorted(types.items())), first
        self.left_out: dict[str, str] = {}  # by topic, why
        self.scans = [topic for topic in self._of_type(LASER_SCAN) if PurePosixPath(topic).name != PERMIT]
        self._plain: list[str] = []
        self._is_undecided = False  # a cloud has yet to show whose it is
        self._radars: list[str] = []
        self._object_lists: list[str] = []
        for topic in self._of_type(*DECODERS[Role.RADAR]):
            if types[topic] == CLOUD:
                self._add_cloud(topic, first(topic))
            else:
                self._radars.append(topic)
        # Of one cloud's transports the last by name, zstd or zlib, loses nothing.
        compressed = {PurePosixPath(each).parent: each for each in self._of_type(COMPRESSED_CLOUD)}
        self._packed = [each for each in (*compressed.values(), *self._of_type(*LIVOX_TYPES)) if not _is_radars(each)]

    @property
    def clouds(self) -> list[str]:
        """The LiDARs. A plain cloud is often made from the other forms."""
        return self._plain if self._plain or self._is_undecided else self._packed

    @property
    def radars(self) -> list[str]:
        """A radar's returns are better than its own list of objects, which it makes from them."""
        return self._radars or self._object_lists

    @property
    def has_clouds(self) -> bool:
        """Whether there is a LiDAR's cloud, or may be."""
        return bool(self.clouds) or self._is_undecided

    def depth_images(self) -> list[str]:
        """Not the compressed form of one that is there, nor one that is redrawn for the colour camera."""
        named = [topic for topic in self._of_type(*PICTURES) if "depth" in topic.lower()]
        sources = [topic for topic in named if str(PurePosixPath(topic).parent) not in named]
        found = [topic for topic in sources if (message := self._first(topic)) and is_depth_image(message)]
        return [topic for topic in found if not re.search("aligned|registered|_to_", topic)] or found

    def passed_over(self) -> dict[str, str]:
        """By topic, why what may be another LiDAR than the `clouds` is not read."""
        clouds = self.clouds
        others = [each for each in self._packed if each not in clouds and not is_another_form(each, clouds)]
        beside = dict.fromkeys(others + self.scans, _PASSED_OVER.format(clouds[0])) if clouds else {}
        return beside | unread_sensors(self._types, clouds)

    def _of_type(self, *names: str) -> list[str]:
        return [topic for topic, type_name in self._types.items() if type_name in names]

    def _add_cloud(self, topic: str, message: Any) -> None:
        if message is None or not message.fields:
            self._is_undecided = True
        elif doppler_fields(message):
            (self._object_lists if is_object_list(message) else self._radars).append(topic)
        elif is_radar_cloud(message) or _is_radars(topic):
            self.left_out[topic] = "it looks like a radar's cloud and has no Doppler field"
        else:
            self._plain.append(topic)


def _is_radars(topic: str) -> bool:
    return bool(_RADAR_NAME.search(topic.lower())) and not _LIDAR_NAME.search(topic.lower())
