"""The reference that all detectors under test share: the world, fed by the range sensors and the vehicle's motion."""

from __future__ import annotations

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from pcd_ros.scoring.doubts import BrokenTracks, ImpossibleTurns, Unheld
from pcd_ros.scoring.history import History
from pcd_ros.scoring.place import Place, Places
from pcd_ros.sensors.monitor import TopicMonitor
from pcd_ros.sensors.notes import Note
from pcd_ros.sensors.transforms import TransformTree
from pcd_ros.sensors.types import Cloud, Detections, Fix, Motion, Objects, RadarReturns, Role
from pcd_ros.settings import Settings
from pcd_ros.world.ego import EgoState
from pcd_ros.world.kinds import Kinds
from pcd_ros.world.world import Snapshot, Working, World

WORLD_ROLES = (Role.LIDAR, Role.RADAR, Role.OBJECTS, Role.MOTION)  # whose messages go to the world
ALL_AROUND = (-math.pi, math.pi)
ONLY_PLANES = "a LaserScan shows obstacles and a free path, but cannot give evidence; that takes a point cloud"

Measured = Cloud | RadarReturns | Motion | Objects


class Reference:
    """The world with its recent snapshots, the transforms, and the inputs that it stands on."""

    def __init__(self, settings: Settings, skipped: Counter[str]) -> None:
        self.kinds, self.tree = Kinds(settings), TransformTree()
        self.snapshots: History[Snapshot] = History()
        self._settings, self._skipped = settings, skipped
        self._ids = itertools.count(1)  # no id is used again after starting over
        self._places = Places(settings.base_frame, self.tree)
        self._turns, self._unheld = ImpossibleTurns(), defaultdict[str, Unheld](Unheld)  # the second by camera
        self.expect(())
        self.start_over()

    @property
    def problem(self) -> str:
        """How the motion topic and the range sensors disagree. Nothing can be scored until they agree again."""
        disagreement = self.world.ego.problem
        return f"it does not move as {self._motion_topic} says: {disagreement}" if disagreement else ""

    def notes(self) -> Iterator[tuple[str, Note]]:
        """What was found to be odd and has been mended, each with its topic."""
        for topic in self.world.flipped_radars:
            yield topic, Note("doppler", "its Doppler is positive toward the radar; it is read so")

    def expect(self, monitors: Iterable[TopicMonitor]) -> None:
        """Take the monitors of all topics in use. Raises InputError for a class that range sensors cannot tell."""
        own = [each for each in monitors if each.role in WORLD_ROLES]
        self.sources = [each for each in own if each.role is not Role.MOTION]  # of its objects
        self._motion_topic = next((each.topic for each in own if each.role is Role.MOTION), "the twist")
        self.has_boxes = any(each.role is Role.OBJECTS for each in own)
        if self.sources and not self.has_boxes:
            self.kinds.require_every_class()

    def start_over(self) -> None:
        """Forget every track, for a new timeline."""
        self.world = World(self._settings, self.kinds, self._ids, self._skipped)
        self.snapshots.clear()
        self._places.start_over()
        self._broken = BrokenTracks()
        self._heard_at = -math.inf
        self._last: dict[str, Measured] = {}  # by topic
        self._reaches: dict[tuple[float, float], tuple[Working, dict[str, float]]] = {}  # by view, until a message

    def is_another_cloud(self, topic: str, data: Measured) -> bool:
        """Whether a message is a cloud, and no copy of the topic's last one."""
        last = self._last.get(topic)
        return isinstance(data, Cloud) and isinstance(last, Cloud) and not np.array_equal(last.points, data.points)

    def add(self, topic: str, data: Measured, stamp: float, now: float) -> None:
        """Take in a message at its stamp on the common clock. Raises InputError if tf cannot place it."""
        in_base_frame = isinstance(data, Motion) and not data.frame_id
        pose = np.eye(4) if in_base_frame else self.tree.lookup(self._settings.base_frame, data.frame_id, stamp)
        self._last[topic], self._heard_at, self._reaches = data, now, {}
        if isinstance(data, Motion):
            self._places.add_motion(data, now)
            self._turns.add(math.hypot(*data.linear.tolist()), float(pose[2, :3] @ data.angular), now)
        snapshot = self.world.add(topic, data, stamp, np.ascontiguousarray(pose), self._working(now))
        if snapshot and not self.problem:
            self.snapshots.add(snapshot.stamp, snapshot)
            if isinstance(data, Objects):
                self._broken.add(snapshot, now)

    def compare(self, camera: str, found: Detections, focal: float, field_of_view: tuple[float, float]) -> None:
        """Hear what a camera's detector has found, at a stamp on the common clock. That can only show a fault."""
        if snapshot := self.snapshots.nearest(found.stamp):
            self._unheld[camera].add(found, focal, snapshot, lambda: self.reach(field_of_view, self._heard_at))

    def faults(self, detector: str, now: float) -> dict[str, str]:
        """By topic, why a source that delivers could not notice what this detector misses."""
        unheld = self._unheld[detector].words if detector in self._unheld else ""
        impossible = (
            self._turns.words(now) and f"it does not move as {self._motion_topic} says: {self._turns.words(now)}"
        )
        blind, faults = self.world.blind, {}
        for each in self.sources:
            why = blind.get(each.topic) or (self._broken.words(now) if each.role is Role.OBJECTS else "") or unheld
            if each.alive(now) and (fault := self.problem or impossible or (why and f"it could notice no miss: {why}")):
                faults[each.topic] = fault
        return faults

    def add_fix(self, fix: Fix, now: float) -> None:
        """Take in a position from satellites."""
        self._places.add_fix(fix, self._ego, now)

    def unassured(self, now: float) -> str:
        """Why it can give no range although it works; empty if it can."""
        return ONLY_PLANES if self.world.has_only_planes(self._working(now)) else ""

    def reach(self, field_of_view: tuple[float, float] | None, now: float) -> dict[str, float]:
        """By class, how far it could notice a miss within a field of view."""
        view, working = field_of_view or ALL_AROUND, self._working(now)
        if view not in self._reaches or self._reaches[view][0] is not working:
            self._reaches[view] = working, self.world.reach(view, working)
        return self._reaches[view][1]

    def free_path(self, now: float) -> float:
        """The metres from base_frame for which the path is shown to be free; 0 if that is unknown."""
        return 0.0 if self.problem else self.world.free_path(self._working(now))

    def place(self, now: float) -> Place:
        """The frame in which the vehicle knows its place, empty for none, and that place with its heading."""
        return self._places.now(self._ego, now)

    @property
    def _ego(self) -> EgoState | None:
        ego = self.world.ego
        return ego.state if ego.known(max(ego.state.stamp, self.snapshots.latest)) and ego.state.stamp else None

    def _working(self, now: float) -> Working:
        return _working(tuple((each.role, each.topic) for each in self.sources if each.alive(now)))


@lru_cache(maxsize=64)
def _working(alive: tuple[tuple[Role, str], ...]) -> Working:
    return Working(
        lidars={topic for role, topic in alive if role is Role.LIDAR},
        radars={topic for role, topic in alive if role is Role.RADAR},
        boxes=any(role is Role.OBJECTS for role, _ in alive),
    )
