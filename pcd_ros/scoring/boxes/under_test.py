"""A 3D detector, as one kind of detector under test."""

from __future__ import annotations

import cmath
import itertools
import math
from dataclasses import dataclass

import numpy as np

from pcd_ros.scoring.boxes.frames import Found, Surround, solids_of
from pcd_ros.scoring.boxes.scorer import BoxScorer
from pcd_ros.scoring.boxes.witness import Witness
from pcd_ros.scoring.camera.view import Placement, View
from pcd_ros.scoring.extent import Bearings
from pcd_ros.scoring.history import COVERS
from pcd_ros.scoring.patches import patches_of
from pcd_ros.scoring.reference import Reference
from pcd_ros.scoring.types import Scored
from pcd_ros.scoring.under_test import Arrival, DetectorUnderTest
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.monitor import UNKNOWN_PERIOD, InputHealth, is_late
from pcd_ros.sensors.types import CameraTopics, Detections, ImageHealth, Objects, Role
from pcd_ros.settings import Settings
from pcd_ros.world.geometry import Pose
from pcd_ros.world.world import Snapshot

ROOF = 1.8  # m over base_frame, where the sensor is taken to be unless the boxes come in its own frame
LOWEST_SENSOR = 0.2  # m over base_frame; a lower frame is the vehicle's own
FIRST_ID = 10**9  # of its own tracks, so that none is one of the world's
BLIND = "the witness {topic} finds none of the detector's road users, so it could show no miss"
ALONE = (
    "a detector's own tracks cannot show what it never finds; "
    "name a point cloud, other 3D objects, or a camera's detections as witnesses"
)


@dataclass(frozen=True)
class BoxTopics:
    """The topic of a 3D detector, and the cameras that are its witnesses."""

    name: str
    witnesses: tuple[CameraTopics, ...] = ()


@dataclass(frozen=True)
class _Answer:
    objects: Objects
    pose: np.ndarray  # (4, 4) of their frame in base_frame
    others = 0

    @property
    def stamp(self) -> float:
        return self.objects.stamp

    @property
    def class_name(self) -> np.ndarray:
        return self.objects.class_name


class BoxesUnderTest(DetectorUnderTest):
    """Each of its messages is a frame. It sees as widely as it has had boxes, since no message says."""

    frame_word, has_images, answers_every_frame = "frame", False, True

    def __init__(self, topics: BoxTopics, settings: Settings, reference: Reference) -> None:
        self._settings, self._reference = settings, reference
        self._ids, self._bearings, self._checked = itertools.count(FIRST_ID), Bearings(), Bearings()
        self._mount, self._z = Pose(), ROOF
        self._first_frame_at, self._stamp = math.inf, -math.inf
        self._by_topics: dict[CameraTopics, Witness] = {}
        self.expect(topics)

    @property
    def reference_topic(self) -> str:  # type: ignore[override]
        if self._reference.sources:
            return ""
        return self._witnesses[0].detections_topic if self._witnesses else self.name

    @property
    def field_of_view(self) -> tuple[float, float] | None:
        facing = cmath.phase(self._mount.heading)
        if self._is_witnessed:
            return _shared(self._bearings.span, facing, [each.mount.view for each in self._heard_at(self._stamp)])
        right, left = self._span
        return (right, left) if left - right >= math.tau else (right + facing, left + facing)

    @property
    def _span(self) -> tuple[float, float]:
        """Where it has had boxes and the reference has had anything. Beyond that, hindsight would only guess."""
        own = self._bearings.span
        checked = self._checked.span if self._reference.sources else own
        return max(own[0], checked[0]), min(own[1], checked[1])

    @property
    def _is_witnessed(self) -> bool:
        return bool(self._witnesses and not self._reference.sources)

    def expect(self, topics: BoxTopics) -> None:
        self.name = self.detections_topic = topics.name
        self._by_topics = {
            each: self._by_topics.get(each) or Witness(each, self._settings, self._reference)
            for each in topics.witnesses
        }
        self._witnesses = list(self._by_topics.values())
        self.topics = {self.name}.union(*(each.topics for each in self._witnesses))

    def start_over(self) -> None:
        self._scorer = BoxScorer(self.name, self._settings, self._reference, self._ids)
        self._stamp = -math.inf
        for each in self._witnesses:
            each.start_over()

    def read(self, topic: str, data: Objects | Camera | ImageHealth | Detections, latest: float) -> Arrival:
        if not isinstance(data, Objects):
            for each in self._witnesses:
                if topic in each.topics:
                    each.add(data)
            return Arrival()
        pose, tree, base = np.eye(4), self._reference.tree, self._settings.base_frame
        if len(data.size):  # an empty message may name no frame
            pose = np.ascontiguousarray(tree.lookup(base, data.frame_id, data.stamp))
            if pose[2, 3] > LOWEST_SENSOR and data.frame_id not in tree.moving_in(base):
                self._take_mount(pose)
        return Arrival(data.stamp, _Answer(data, pose))

    def note_frame(self, stamp: float, now: float) -> None:
        self._first_frame_at = min(self._first_frame_at, now)

    def ahead_of(self, stamp: float) -> float:
        if self._reference.sources:  # for its ghosts alone, a slow witness is not worth waiting for
            return self._reference.snapshots.latest - stamp + COVERS
        return min((each.ahead_of(stamp) for each in self._heard_at(stamp)), default=0.0)

    def score(self, stamp: float, answer: _Answer | None) -> Scored | None:
        world = self._reference.snapshots.nearest(stamp) if self._reference.sources else None
        if answer is None or stamp <= self._stamp or (self._reference.sources and world is None):
            return None
        if self._is_witnessed and not self._heard_at(stamp):
            return None
        self._stamp = stamp
        found, own = self._scorer.track(answer.objects, answer.pose, stamp)
        scored = self._scorer.score(found, own, world, self._view(found, own, world), self._witnesses)
        if world:
            return scored
        blind = [BLIND.format(topic=each.detections_topic) for each in self._witnesses if each.is_blind]
        return scored._replace(unassured="; ".join(blind) if self._witnesses else ALONE)

    def finish(self) -> Scored:
        return self._scorer.finish()

    def reach(self) -> dict[str, float] | None:
        if not self._is_witnessed:
            return None
        names = enumerate(self._reference.kinds.names)
        return {name: max(each.extent.of_label(label) for each in self._witnesses) for label, name in names}

    def missing_input(self, now: float) -> InputHealth | None:
        lacking = [each.mount for each in self._witnesses if each.mount.problem]
        if not (lacking and self._is_witnessed) or now - self._first_frame_at < UNKNOWN_PERIOD:
            return None
        return InputHealth((Role.TF if lacking[0].model else Role.CAMERA_INFO).value, "", 0.0, 0.0, lacking[0].problem)

    def _heard_at(self, stamp: float) -> list[Witness]:
        return [each for each in self._witnesses if not is_late(abs(stamp - each.latest))]

    def _take_mount(self, pose: np.ndarray) -> None:
        """A camera's optical frame has z forward, and any other sensor's has x."""
        axis = max(complex(*pose[:2, 0]), complex(*pose[:2, 2]) * 1.01, key=abs)
        self._mount, self._z = Pose(complex(*pose[:2, 3]), axis / abs(axis)), float(pose[2, 3])

    def _view(self, found: Found, own: Snapshot, world: Snapshot | None) -> Surround:
        if not self._bearings.is_all_around:
            base = own.ego.pose
            on_ground = Pose(base.outward(self._mount.origin), base.heading * self._mount.heading)
            edges = patches_of(solids_of(found.boxes, on_ground, self._z))
            self._bearings.add(edges["right"], edges["left"])
        if world and not self._checked.is_all_around:
            tracks = world.tracks  # a LiDAR's may reach far out of its view, so its cells stand for them
            others = tracks["place"][(tracks["seen"] == world.stamp) & (tracks["is_whole"] | (tracks["sweeps"] == 0))]
            bearings = np.angle(self._mount.inward(np.append(world.cells["place"], world.ego.pose.inward(others))))
            self._checked.add(bearings, bearings)
        return Surround(Placement(self._mount.origin, self._z, self._mount.heading, *self._span))


def _shared(span: tuple[float, float], facing: float, views: list[View | None]) -> tuple[float, float] | None:
    """The part of a detector's view that its witnesses cover without a gap, from the one nearest to its axis."""
    covered = []
    for right, left in (each.field_of_view for each in views if each):
        start = math.remainder((right + left) / 2 - facing, math.tau) - (left - right) / 2
        covered.append((start, start + left - right))
    if not covered:
        return None
    right, left = min(covered, key=lambda each: abs(sum(each)))
    for _ in covered:
        touching = [each for each in covered if each[0] <= left and each[1] >= right]
        right, left = min(each[0] for each in touching), max(each[1] for each in touching)
    right, left = max(right, span[0]), min(left, span[1])
    return (right + facing, left + facing) if right < left else None
