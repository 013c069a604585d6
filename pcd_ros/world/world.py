"""The world: range sensors and motion in, a snapshot of everything around the vehicle out."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from pcd_ros.sensors.types import Cloud, Motion, Objects, RadarReturns
from pcd_ros.settings import Settings
from pcd_ros.world.boxes.reader import BoxReader
from pcd_ros.world.ego import EgoMotion
from pcd_ros.world.kinds import Kinds
from pcd_ros.world.layers import Joiner, Layer
from pcd_ros.world.lidar.clusters import pieces_of
from pcd_ros.world.lidar.free import FreePath, View
from pcd_ros.world.lidar.planes import read_plane
from pcd_ros.world.lidar.sight import Sight
from pcd_ros.world.lidar.sweeps import MountedCloud, SweepJoiner
from pcd_ros.world.reach import BoxReach
from pcd_ros.world.returns import Returns
from pcd_ros.world.snapshot import Snapshot as Snapshot
from pcd_ros.world.tracking.tracker import Cycle


@dataclass(frozen=True)
class Working:
    """The topics of the range sensors that are delivering, and whether 3D boxes are."""

    lidars: set[str]
    radars: set[str]
    boxes: bool = False


class World:
    """Nothing that a detector under test does has a way in here, so each of them meets the same objects."""

    def __init__(self, settings: Settings, kinds: Kinds, ids: Iterator[int], skipped: Counter[str]) -> None:
        self.ego = EgoMotion()
        self._classes, self._stamp = kinds.names, -math.inf
        self._front, self._max_range = settings.envelope.bumper_offset, settings.reference.max_range
        new_layer = partial(Layer, kinds, settings.reference.path_width, ids, skipped)
        self._box_layer, self._joiner = new_layer(), Joiner()
        self._boxes, self._box_reach = BoxReader(self._classes), BoxReach(len(self._classes), self._max_range)
        self._returns, self._sweeps = Returns(settings, kinds, self.ego, new_layer()), SweepJoiner()
        self._sights: dict[str, Sight] = defaultdict(partial(Sight, self._front))  # by the topic of each cloud
        self._planes: dict[str, Layer] = defaultdict(new_layer)  # by the topic of each scanner, as is the next
        self._plane_views: dict[str, View] = {}
        self._free = FreePath(self._front, settings.reference.path_width)

    @property
    def flipped_radars(self) -> list[str]:
        """The topics whose Doppler has turned out to be positive toward the radar."""
        return self._returns.flipped_radars

    @property
    def blind(self) -> dict[str, str]:
        """By topic, why a LiDAR that delivers could notice no miss."""
        return {topic: sight.problem for topic, sight in self._sights.items() if sight.problem}

    def has_only_planes(self, working: Working) -> bool:
        """Whether all that works is scanners, which find obstacles and no road users."""
        return bool(working.lidars & self._planes.keys()) and not (working.boxes or self._has_returns(working))

    def add(
        self,
        topic: str,
        data: Cloud | RadarReturns | Objects | Motion,
        stamp: float,
        pose: np.ndarray,
        working: Working,
    ) -> Snapshot | None:
        """Take in a message, given its frame's pose in base_frame. Returns the snapshot that it completes."""
        if isinstance(data, Motion):
            turn_rate = float(pose[2, :3] @ data.angular)
            self.ego.add_twist(
                stamp, complex(*pose[:2, :3] @ data.linear) - 1j * turn_rate * complex(*pose[:2, 3]), turn_rate
            )
            return None
        if isinstance(data, Objects):
            layer, snapshot = self._box_layer, self._add_boxes(data, stamp, pose)
        elif isinstance(data, RadarReturns):
            layer, snapshot = self._returns.layer, self._add_radar(topic, data, stamp, pose, working)
        elif data.is_plane:
            layer, snapshot = self._planes[topic], self._add_plane(MountedCloud(topic, stamp, data, pose), working)
        else:
            layer, snapshot = self._returns.layer, self._add_cloud(MountedCloud(topic, stamp, data, pose), working)
        return self._joined(layer, snapshot, working) if snapshot else None

    def reach(self, view: tuple[float, float], working: Working) -> dict[str, float]:
        """By class, how far the working sources could notice an object between two bearings."""
        reach = self._returns.reach(view, bool(self._seeing(working)), working.radars)
        if working.boxes:
            return {name: max(reach[name], self._box_reach.of_label(at)) for at, name in enumerate(self._classes)}
        return reach

    def free_path(self, working: Working) -> float:
        """The metres from base_frame for which the path is shown to be free; 0 if that is unknown."""
        return self._free.length(self.ego.state, self._views(working))

    def _seeing(self, working: Working) -> set[str]:
        return {topic for topic in working.lidars if topic in self._sights and self._sights[topic].sees}

    def _has_returns(self, working: Working) -> bool:
        return bool(working.radars or self._seeing(working))

    def _views(self, working: Working) -> list[View]:
        views = [view for topic, view in self._plane_views.items() if topic in working.lidars]
        return [self._returns.view, *views] if self._returns.view and self._seeing(working) else views

    def _add_boxes(self, objects: Objects, stamp: float, pose: np.ndarray) -> Snapshot | None:
        layer, ego = self._box_layer, self.ego.state.at(stamp)
        if stamp <= layer.stamp:
            return None
        boxes = self._boxes.boxes(objects, pose, ego.pose)
        snapshot = layer.track(Cycle(ego, layer.moment(self.ego, stamp), boxes=boxes), self._returns.ground)
        self._box_reach.add(snapshot.tracks, stamp)
        return snapshot

    def _add_radar(
        self, topic: str, data: RadarReturns, stamp: float, pose: np.ndarray, working: Working
    ) -> Snapshot | None:
        self._returns.add_radar(topic, data, stamp, pose)
        leads = not self._seeing(working) and topic == min(working.radars, default=topic)
        return self._returns.track([], stamp) if leads and stamp > self._returns.layer.stamp else None

    def _add_cloud(self, part: MountedCloud, working: Working) -> Snapshot | None:
        sight = self._sights[part.topic]
        sight.add(part)
        sweep = self._sweeps.add(part, self._seeing(working)) if sight.sees else []
        if not sweep or part.stamp <= self._returns.layer.stamp:
            return None
        snapshot = self._returns.track(sweep, part.stamp)
        if view := self._returns.view:
            self._free.remember(view, self._views(working))
        return snapshot

    def _add_plane(self, scan: MountedCloud, working: Working) -> Snapshot | None:
        layer, ego, ground = self._planes[scan.topic], self.ego.state.at(scan.stamp), self._returns.ground
        if scan.stamp <= layer.stamp:
            return None
        obstacles, self._plane_views[scan.topic] = read_plane(scan, ego, ground, self._front, self._max_range)
        self._free.remember(self._plane_views[scan.topic], self._views(working))
        cycle = Cycle(ego, layer.moment(self.ego, scan.stamp), obstacles, pieces_of(obstacles.cells, obstacles.pieces))
        return layer.track(cycle, ground, only_obstacles=True)

    def _joined(self, layer: Layer, snapshot: Snapshot, working: Working) -> Snapshot | None:
        """The working layer that knows most sets the pace, and takes in the others."""
        works = {self._box_layer: working.boxes, self._returns.layer: self._has_returns(working)}
        works |= {each: topic in working.lidars for topic, each in self._planes.items()}
        first, *others = (each for each in works if works[each] or each is layer)
        if layer is not first or snapshot.stamp <= self._stamp:
            return None
        self._stamp = snapshot.stamp
        for other in others:
            if added := other.around(snapshot.stamp):
                snapshot = self._joiner.join(snapshot, added)
        return snapshot
