"""What a few seconds of the inputs show, gathered through the decoders and clocks that the nodes use."""

import math
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field

from pcd_ros.messages import Packet, seconds_of
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.clocks import ClockAligner
from pcd_ros.sensors.headers import UNREADABLE
from pcd_ros.sensors.intake import Intake, Stamped
from pcd_ros.sensors.topics import Selection
from pcd_ros.sensors.transforms import TransformTree
from pcd_ros.sensors.types import Frame, Links, Role
from pcd_ros.settings import Settings

RANGE_ROLES = (Role.LIDAR, Role.RADAR, Role.OBJECTS)
OWN_CLOCK_ROLES = (*RANGE_ROLES, Role.MOTION)  # the others carry the camera's stamps
_DECODE_PERIOD = 0.5  # s between the images that are decoded; decoding all could itself make a listener lose some
_RECENT = 8  # messages kept of each topic, to find the one that goes with the last decoded image


@dataclass
class Stream:
    """One topic, as it arrived."""

    topic: str
    role: Role
    received: list[float] = field(default_factory=list)  # s, for every message
    stamps: list[float] = field(default_factory=list)  # s, as sent, for every usable message
    lags: list[float] = field(default_factory=list)  # s from each of `stamps` to its receipt
    size: int = 0  # bytes in the largest message
    unstamped: int = 0
    recent: deque[Stamped] = field(default_factory=lambda: deque(maxlen=_RECENT))


class Survey:
    """Takes packets one at a time, and keeps only a few."""

    def __init__(self, settings: Settings, selection: Selection) -> None:
        self.streams = {topic: Stream(topic, role) for topic, role in selection.roles.items()}
        self.intake = Intake(settings, selection.cameras)
        self.clocks = ClockAligner()
        self.tree = TransformTree()
        self._decoded_at = -math.inf

    def add(self, packet: Packet, now: float) -> None:
        """Take a packet that was received at `now`."""
        stream = self.streams[packet.topic]
        stream.received.append(now)
        stream.size = max(stream.size, len(packet.raw))
        if stream.role is Role.IMAGE and now - self._decoded_at < _DECODE_PERIOD:
            with suppress(*UNREADABLE):
                self._time(stream, packet, now)
        elif isinstance(data := self.intake.decode(stream.role, packet), Links):
            self.tree.add(data)
        elif data is not None:
            stream.recent.append(data)
            self._time(stream, packet, now)
            if stream.role is Role.IMAGE:
                self._decoded_at = now

    def of(self, *roles: Role) -> list[Stream]:
        """The streams in these roles."""
        return [stream for stream in self.streams.values() if stream.role in roles]

    def frames(self) -> list[Frame]:
        """The last images that were decoded."""
        return [data for stream in self.of(Role.IMAGE) for data in stream.recent if isinstance(data, Frame)]

    def camera(self) -> Camera | None:
        """The last CameraInfo's camera."""
        cameras = (data for stream in self.of(Role.CAMERA_INFO) for data in reversed(stream.recent))
        return next((camera for camera in cameras if isinstance(camera, Camera)), None)

    def aligned(self, stream: Stream, data: Stamped) -> float:
        """The stamp of `data` on the camera's clock."""
        return data.stamp + self.clocks.offset(stream.topic)

    def _time(self, stream: Stream, packet: Packet, now: float) -> None:
        header = getattr(packet.message, "header", None)
        sent = seconds_of(header.stamp) if header else 0.0
        stream.unstamped += header is not None and not sent
        stamp = sent or packet.time
        stream.stamps.append(stamp)
        stream.lags.append(packet.time - stamp)
        if stream.role is Role.IMAGE:
            self.clocks.observe_camera(stamp, now)
        elif stream.role in OWN_CLOCK_ROLES:
            self.clocks.align(stream.topic, stamp, now)
