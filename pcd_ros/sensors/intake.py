"""Packets to sensor data. What cannot be used is counted by its cause, and never raises."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from pcd_ros.errors import InputError
from pcd_ros.messages import Packet
from pcd_ros.sensors.camera import Camera, decode_camera
from pcd_ros.sensors.clouds import decode_cloud
from pcd_ros.sensors.headers import UNREADABLE, list_head
from pcd_ros.sensors.images import BitDepth, decode_image
from pcd_ros.sensors.limits import MAX_OBJECTS, require_at_most
from pcd_ros.sensors.motion import MotionReader
from pcd_ros.sensors.objects import best_hypothesis, decode_detections, decode_objects, decode_references
from pcd_ros.sensors.radar import decode_radar_cloud, decode_radar_scan, decode_radar_tracks
from pcd_ros.sensors.topic_names import named_rectified
from pcd_ros.sensors.topics import CLOUD, RADAR_SCAN, TYPES
from pcd_ros.sensors.transforms import decode_links
from pcd_ros.sensors.types import (
    CameraTopics,
    Cloud,
    Detections,
    Frame,
    ImageReferences,
    Links,
    Motion,
    Objects,
    RadarReturns,
    Role,
)
from pcd_ros.sensors.vocabulary import Vocabulary
from pcd_ros.settings import Settings

Stamped = Frame | Camera | Cloud | RadarReturns | Motion | Detections | Objects | ImageReferences

_MAX_CAUSES = 100  # a cause can quote a message, so a stream of damaged ones could name new causes for ever


class Intake:
    """Decodes the inputs of one chain. What it learns of a sensor it keeps by topic."""

    def __init__(self, settings: Settings, cameras: Iterable[CameraTopics] = ()) -> None:
        self.skipped: Counter[str] = Counter()
        self.problems: dict[str, str] = {}  # by topic, why its latest message could not be used
        self.faults: dict[str, str] = {}  # by topic, why its messages give wrong results although they decode
        self.warnings: dict[str, str] = {}  # by topic, what is being mended or may be amiss
        self.vocabulary = Vocabulary(settings)
        self._geometry = settings.inputs.image_geometry
        self._depths: dict[str, BitDepth] = defaultdict(lambda: BitDepth(settings.inputs.image_bits))
        self._motion = MotionReader()
        self.expect(cameras)

    def expect(self, cameras: Iterable[CameraTopics]) -> None:
        """Say which topics belong together: the name of its image tells how a CameraInfo is to be read."""
        self._image_of = {camera.camera_info: camera.name for camera in cameras}

    def rectified(self, camera_info: str) -> bool:
        """Whether the image of the camera with this CameraInfo topic is taken to be free of lens distortion."""
        if self._geometry == "auto":
            return named_rectified(self._image_of.get(camera_info, ""))
        return self._geometry == "rectified"

    def decode(self, role: Role, packet: Packet) -> Stamped | Links | None:
        """What `packet` holds, or None. A stamp left at zero becomes the time of receipt."""
        self.problems.pop(packet.topic, None)
        try:
            if packet.type_name not in TYPES[role]:
                raise InputError(f"a {packet.type_name} cannot be used as {role.value}")
            if role in (Role.TF, Role.TF_STATIC):
                return self._links(role, packet)
            data = self._stamped(role, packet)
            return data if data.stamp else replace(data, stamp=packet.time)
        except InputError as error:
            self._skip(packet.topic, str(error))
        except UNREADABLE:
            self._skip(packet.topic, f"the message is not a valid {packet.type_name}")
        return None

    def _stamped(self, role: Role, packet: Packet) -> Stamped:
        if role is Role.IMAGE:
            return decode_image(packet.message, self._depths[packet.topic])
        if role is Role.CAMERA_INFO:
            return decode_camera(packet.message, self.rectified(packet.topic))
        if role is Role.MOTION:
            return self._motion.decode(packet.message)
        if role is Role.LIDAR:
            cloud = decode_cloud(packet.message)
            if not len(cloud.points):  # a working LiDAR has the road at least
                raise InputError("the cloud has no points")
            return cloud
        if packet.type_name == CLOUD:
            return decode_radar_cloud(packet.message)
        if packet.type_name == RADAR_SCAN:
            return decode_radar_scan(packet.raw)
        require_at_most(list_head(packet.raw).length, MAX_OBJECTS, "objects in a message")
        if role is Role.RADAR:
            return decode_radar_tracks(packet.message)
        class_of = self.vocabulary.class_of
        if role is Role.REFERENCES:
            return decode_references(packet.message, class_of)
        labels = (best_hypothesis(each)[0] for each in packet.message.detections)
        if oddity := self.vocabulary.check(packet.topic, labels):
            self._count(packet.topic, oddity)
        return (decode_detections if role is Role.DETECTIONS else decode_objects)(packet.message, class_of)

    def _links(self, role: Role, packet: Packet) -> Links:
        links = decode_links(packet.message, role is Role.TF_STATIC, packet.time)
        if len(links.links) < len(packet.message.transforms):
            self._skip(packet.topic, "a transform is not finite, or lacks two different frames")
        return links

    def _skip(self, topic: str, problem: str) -> None:
        self.problems[topic] = problem
        self._count(topic, problem)

    def _count(self, topic: str, problem: str) -> None:
        cause = f"{topic}: {problem}"
        self.skipped[cause if cause in self.skipped or len(self.skipped) < _MAX_CAUSES else "other causes"] += 1
