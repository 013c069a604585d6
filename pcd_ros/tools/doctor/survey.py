"""What the inputs show when they run through the same pipeline as in the nodes and in replay."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import numpy as np

from pcd_ros.messages import Packet
from pcd_ros.pipeline import Event, Pipeline
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.notes import Note
from pcd_ros.sensors.topics import Selection
from pcd_ros.sensors.transforms import TransformTree
from pcd_ros.sensors.types import CameraTopics, Detections, Links, Role
from pcd_ros.settings import Settings
from pcd_ros.steps import Shot

RANGE_ROLES = (Role.LIDAR, Role.RADAR, Role.OBJECTS, Role.DETECTIONS_3D)  # whose data tf must place
_RECENT = 4  # messages kept of each topic, to find an image and a sweep that go together
_PASSING = 1.0  # s; a problem that is over sooner is that of inputs starting one after another


@dataclass
class Stream:
    """One topic, as it arrived."""

    topic: str
    role: Role
    received: list[float] = field(default_factory=list)  # s, for every message
    size: int = 0  # bytes in the largest message
    recent: deque[Event] = field(default_factory=lambda: deque(maxlen=_RECENT))  # the latest usable ones
    last: Packet | None = None
    blank: int = 0  # images
    repeated: int = 0  # images


class _NoDetector:
    """Answers every frame with no boxes. A real model would make the examination take minutes."""

    identity = "none"

    def submit(self, packet: Packet, shot: Shot) -> Callable[[], Detections]:
        found = Detections(shot.frame.stamp, shot.frame.frame_id, np.empty((0, 4)), np.empty(0), np.empty(0, str))
        return lambda: found


class Survey:
    """Runs the pipeline, and keeps what it says and a few messages of each topic."""

    def __init__(self, settings: Settings, selection: Selection, packets: Iterable[Packet]) -> None:
        self.cameras = selection.cameras
        self.streams = {topic: Stream(topic, role) for topic, role in selection.roles.items()}
        self.tree = TransformTree()
        self.stamp = 0.0  # of the latest moving transform: a time for which tf has values
        self.notes: dict[tuple[str, Note], None] = {}  # all that have stood, with their topics
        self.mended: dict[str, str] = {}  # by topic, the quality stage's latest warning
        self._texts: dict[tuple[str, str], str] = {}  # each problem's latest words, by topic and role
        self._seconds: dict[tuple[str, str, str], float] = defaultdict(float)  # that it stood, by camera and that key
        self._standing: dict[str, tuple[float, list[tuple[str, str]]]] = {}  # by camera, as of its latest report
        # A profile is for one detector, which does not run here.
        settings = settings.model_copy(update={"envelope": settings.envelope.model_copy(update={"profile": ""})})
        arrivals = map(self._count, packets)
        first = list(islice(arrivals, 1))
        self.pipeline = Pipeline(settings, selection, first[0].time if first else 0.0, _NoDetector())
        for event in self.pipeline.run(chain(first, arrivals)):
            self._take(event)

    def of(self, *roles: Role) -> list[Stream]:
        """The streams in these roles."""
        return [stream for stream in self.streams.values() if stream.role in roles]

    def latest(self, topic: str) -> Any:
        """The last usable data of a topic, a Shot for an image; None if there was none."""
        stream = self.streams.get(topic)
        return stream.recent[-1].data if stream and stream.recent else None

    def model(self, camera: CameraTopics) -> tuple[Camera, str] | None:
        """A camera's model at the size of its images, and the frame that it is in."""
        model, shot = self.latest(camera.camera_info), self.latest(camera.image)
        if model and shot:
            return model.for_size(shot.health.width, shot.health.height), model.frame_id or shot.frame.frame_id
        return (model, model.frame_id) if model else None

    def problems(self) -> list[tuple[str, str]]:
        """The topic and the words of each problem that the quality stage reported for long, or to the end."""
        lasting = {key[1:] for key, seconds in self._seconds.items() if seconds > _PASSING}
        lasting.update(key for _, keys in self._standing.values() for key in keys)
        return [(key[0], text) for key, text in self._texts.items() if key in lasting]

    def _count(self, packet: Packet) -> Packet:
        stream = self.streams[packet.topic]
        stream.received.append(packet.time)
        stream.last = packet
        stream.size = max(stream.size, len(packet.raw))
        return packet

    def _take(self, event: Event) -> None:
        data = event.data
        if isinstance(data, QualityReport):
            self._take_report(data, event.time)
        elif stream := self.streams.get(event.topic):
            self.notes |= dict.fromkeys(self.pipeline.intake.notes())
            if data is not None:
                stream.recent.append(event)
            if isinstance(data, Links):
                self.tree.add(data)
                self.stamp = data.links[-1].stamp if data.links and not data.static else self.stamp
            elif isinstance(data, Shot):
                stream.blank += data.health.blank
                stream.repeated += data.health.repeated

    def _take_report(self, report: QualityReport, now: float) -> None:
        texts = {(each.topic, each.role): each.problem for each in report.inputs if each.problem}
        if report.calibration_fault:
            texts[report.camera, "calibration"] = report.calibration_fault
        before, keys = self._standing.get(report.camera, (now, []))
        for key in keys:
            self._seconds[(report.camera, *key)] += now - before
        self._texts |= texts
        self.mended |= self.pipeline.quality.warnings
        self._standing[report.camera] = now, list(texts)
