"""Packets to sensor data. What cannot be used is counted by its cause, and never raises."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import astuple, replace

from pcd_ros.errors import InputError
from pcd_ros.messages import Packet
from pcd_ros.sensors.decoders import DECODERS, Context, Readers
from pcd_ros.sensors.decoders import Stamped as Stamped
from pcd_ros.sensors.headers import UNREADABLE
from pcd_ros.sensors.inspection import Inspector
from pcd_ros.sensors.notes import Note, by_topic
from pcd_ros.sensors.topic_names import named_rectified
from pcd_ros.sensors.types import CameraTopics, Frame, ImageHealth, Links, Role
from pcd_ros.settings import Settings

_MAX_CAUSES = 100  # a cause can quote a message, so a stream of damaged ones could name new causes for ever


class Intake:
    """Decodes the inputs of one chain. What it learns of a sensor it keeps by topic."""

    def __init__(self, settings: Settings, cameras: Iterable[CameraTopics] = ()) -> None:
        self.skipped: Counter[str] = Counter()
        self.problems: dict[str, str] = {}  # by topic, why its latest message could not be used
        self._geometry = settings.inputs.image_geometry
        self._readers: dict[str, Readers] = defaultdict(lambda: Readers(settings))
        self._inspector = Inspector(settings.base_frame, lambda topic: self._readers[topic].notes)
        self.expect(cameras)

    def expect(self, cameras: Iterable[CameraTopics]) -> None:
        """Say which topics belong together: the name of its image tells how a CameraInfo is to be read."""
        self._cameras = {topic: camera for camera in cameras for topic in astuple(camera) if topic}
        self._first = next(iter(self._cameras.values()), CameraTopics())
        self._rectified = {topic for topic, camera in self._cameras.items() if named_rectified(camera.name)}

    def rectified(self, topic: str) -> bool:
        """Whether the images of the camera that `topic` belongs to are taken to be free of lens distortion."""
        return topic in self._rectified if self._geometry == "auto" else self._geometry == "rectified"

    def decode(self, role: Role, packet: Packet) -> Stamped | Links | None:
        """What `packet` holds, or None. A stamp left at zero becomes the time of receipt."""
        topic = packet.topic
        self.problems.pop(topic, None)
        camera = self._cameras.get(topic, self._first)
        size, models = self._inspector.image_size(camera), self._inspector.models.values()
        context = Context(self._readers[topic], self.rectified(topic), size, models)
        try:
            if packet.type_name not in DECODERS[role]:
                raise InputError(f"a {packet.type_name} cannot be used as {role.value}")
            data = DECODERS[role][packet.type_name](packet, context)
        except InputError as error:
            self._skip(topic, str(error))
        except AttributeError as error:
            self._skip(topic, f"this release of {packet.type_name} has no field {error.name}")
        except UNREADABLE:
            self._skip(topic, f"the message is not a valid {packet.type_name}")
        else:
            if isinstance(data, Links):
                return self._take_links(packet, data)
            return None if data is None else self._take(role, packet, data, camera)
        return None

    def observe(self, topic: str, health: ImageHealth) -> None:
        """Learn an image's size from its statistics, in a process that does not read the images."""
        self._inspector.add_picture(topic, health.frame_id, health.width, health.height)

    def notes(self) -> Iterator[tuple[str, Note]]:
        """Each fault and warning that stands, with its topic."""
        return ((topic, note) for topic, readers in self._readers.items() for note in readers.notes.all())

    @property
    def faults(self) -> dict[str, str]:
        """By topic, why its messages give wrong results although they can be read."""
        return by_topic(self.notes(), is_fault=True)

    @property
    def warnings(self) -> dict[str, str]:
        """By topic, what is being mended or may be amiss."""
        return by_topic(self.notes())

    def _take(self, role: Role, packet: Packet, data: Stamped, camera: CameraTopics) -> Stamped:
        if not data.stamp:
            data = replace(data, stamp=packet.time)
            if role not in (Role.CAMERA_INFO, Role.POSITION) and not packet.type_name.endswith("/Twist"):
                copied = role in (Role.DETECTIONS, Role.REFERENCES)
                remedy = "copy the image's header." if copied else "have the driver stamp the time of measurement."
                text = "its stamps are zero, so the time of receipt is used"
                self._readers[packet.topic].notes.warn("stamps", text, remedy)
        if isinstance(data, Frame):
            self._inspector.add_picture(packet.topic, data.frame_id, data.bgr.shape[1], data.bgr.shape[0])
        self._inspector.add(packet.topic, role, data, packet.time, camera)
        return data

    def _take_links(self, packet: Packet, links: Links) -> Links:
        if len(links.links) < len(packet.message.transforms):
            self._skip(packet.topic, "a transform is not finite, or lacks two different frames")
        if links.static:
            self._inspector.add_mounts(packet.topic, links)
        return links

    def _skip(self, topic: str, problem: str) -> None:
        self.problems[topic] = problem
        cause = f"{topic}: {problem}"
        self.skipped[cause if cause in self.skipped or len(self.skipped) < _MAX_CAUSES else "other causes"] += 1
