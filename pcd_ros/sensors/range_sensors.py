"""Which range sensor is on a topic, by its type, its first message and its name."""

import re
from collections.abc import Callable
from typing import Any

from pcd_ros.sensors.decoders import CLOUD, DECODERS
from pcd_ros.sensors.laser_scans import LASER_SCAN
from pcd_ros.sensors.radar import doppler_fields, is_object_list, is_radar_cloud
from pcd_ros.sensors.types import Role

_RADAR_NAME, _LIDAR_NAME = re.compile("radar"), re.compile("lidar|velodyne|ouster|livox|hesai|vlp")


class RangeSensors:
    """Those among some topics, a type by name. `first` gives a cloud topic's first message, or None."""

    def __init__(self, types: dict[str, str], first: Callable[[str], Any]) -> None:
        self.clouds: list[str] = []
        self.scans = sorted(topic for topic in types if types[topic] == LASER_SCAN)
        self.left_out: dict[str, str] = {}  # by topic, why
        self._is_undecided = False  # a cloud has yet to show whose it is
        self._radars: list[str] = []
        self._object_lists: list[str] = []
        for topic in sorted(types):
            if types[topic] == CLOUD:
                self._add_cloud(topic, first(topic))
            elif types[topic] in DECODERS[Role.RADAR]:
                self._radars.append(topic)

    @property
    def radars(self) -> list[str]:
        """A radar's returns are better than its own list of objects, which it makes from them."""
        return self._radars or self._object_lists

    @property
    def has_clouds(self) -> bool:
        """Whether there is a LiDAR's cloud, or may be."""
        return bool(self.clouds) or self._is_undecided

    def _add_cloud(self, topic: str, message: Any) -> None:
        if message is None or not message.fields:
            self._is_undecided = True
        elif doppler_fields(message):
            (self._object_lists if is_object_list(message) else self._radars).append(topic)
        elif is_radar_cloud(message) or (_RADAR_NAME.search(topic.lower()) and not _LIDAR_NAME.search(topic.lower())):
            self.left_out[topic] = "it looks like a radar's cloud and has no Doppler field"
        else:
            self.clouds.append(topic)
