"""Scores a 3D detector's frames: against the world, or else against its own tracks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from pcd_ros.samples import Samples
from pcd_ros.scoring.boxes.frames import FARTHEST_OFF, BoxFrame, Found, Surround, closeness
from pcd_ros.scoring.boxes.witness import Testimony, Witness
from pcd_ros.scoring.boxes.witnessed import Witnessed
from pcd_ros.scoring.camera.buffer import FrameBuffer
from pcd_ros.scoring.camera.hypotheses import Hypotheses
from pcd_ros.scoring.camera.pending import PendingMisses
from pcd_ros.scoring.ghost_cases import Finding, GhostCases
from pcd_ros.scoring.missed_obstacles import MissedObstacles
from pcd_ros.scoring.patches import patches_of
from pcd_ros.scoring.reference import Reference
from pcd_ros.scoring.second_opinion import SecondOpinion
from pcd_ros.scoring.types import Scored
from pcd_ros.scoring.verdicts import Verdicts
from pcd_ros.sensors.types import Objects
from pcd_ros.settings import Settings
from pcd_ros.world.boxes.reader import BoxReader
from pcd_ros.world.layers import Layer
from pcd_ros.world.lidar.ground import Ground
from pcd_ros.world.tracking.tracker import Cycle
from pcd_ros.world.tracking.tracks import LOST_AFTER
from pcd_ros.world.world import Snapshot

VOUCHED = 2.0  # s for which a box that is borne out clears its track; over longer that may stray onto a ghost
LEVEL = Ground.level(0.0)


class BoxScorer:
    """The detector's own tracks are always followed, since its ghosts are counted by them."""

    def __init__(self, name: str, settings: Settings, reference: Reference, ids: Iterator[int]) -> None:
        kinds, width = reference.kinds, settings.reference.path_width
        self._reference, self._kinds, self._stamp = reference, kinds, 0.0
        self._reader, self._own = BoxReader(kinds.names), Layer(kinds, width, ids, Counter())
        self._verdicts, self._buffer = Verdicts(kinds), FrameBuffer(kinds, name)
        self._obstacles, self._pending = MissedObstacles(settings), PendingMisses(kinds.names, name)
        self._opinion, self._ghosts = SecondOpinion(kinds), GhostCases(name, kinds.names, width, VOUCHED)
        self._witnessed = Witnessed(kinds, name, width, ids)

    def track(self, objects: Objects, pose: np.ndarray, stamp: float) -> tuple[Found, Snapshot]:
        """A frame's detections, given their frame's pose in base_frame, and the detector's own tracks after them."""
        motion = self._reference.world.ego
        ego = motion.state.at(stamp)
        boxes = self._reader.boxes(objects, pose, ego.pose)
        found = Found(boxes, np.ones(len(boxes)) if objects.score is None else objects.score, objects.has_classes)
        return found, self._own.track(Cycle(ego, self._own.moment(motion, stamp), boxes=boxes), LEVEL)

    def score(
        self, found: Found, own: Snapshot, world: Snapshot | None, view: Surround, witnesses: Sequence[Witness]
    ) -> Scored:
        """The outcome of a frame. Without the `world`, its own tracks are the reference."""
        stamp = self._stamp = own.stamp
        testimonies = [testimony for each in witnesses if (testimony := each.testify(own))]
        by_witnesses = world is None and bool(witnesses)
        snapshot = self._witnessed.judged(own, testimonies, found.has_classes) if by_witnesses else world or own
        frame = BoxFrame(snapshot, view, stamp, found, self._kinds)
        hypotheses = Hypotheses.of(frame, snapshot, self._kinds, self._verdicts.confirmed())
        in_view = frame.sightings["track"][~frame.sightings["lost"]]
        self._verdicts.update(stamp, snapshot, in_view, hypotheses.votes(frame), hypotheses.explained(frame))
        self._buffer.add(frame)
        samples, qualities = self._buffer.score(self._verdicts.due(stamp)), self._obstacles.qualities
        if by_witnesses:
            self._witnessed.note_misses(frame, testimonies)
            samples = Samples.join([samples, self._witnessed.due(stamp)])
            obstacles, held = self._witnessed.in_the_way(frame, own, testimonies, qualities)
        else:
            obstacles, held = snapshot, hypotheses.held(frame, qualities)
        self._opinion.note_misses(self._buffer.missed_unseen)
        self._look_for_ghosts(frame, own, world, testimonies)
        refuted, ghosts = self._ghosts.due(stamp)
        return Scored(
            samples=_without_outlines(samples),
            provisional=_without_outlines(self._pending.update(stamp, hypotheses, self._verdicts.suspects())),
            missed_obstacle=self._obstacles.update(stamp, obstacles, held),
            refuted=refuted,
            ghosts=ghosts,
            unassured=self._opinion.unassured,
        )

    def finish(self) -> Scored:
        """What is still pending, when no more frames will come."""
        samples = self._buffer.score(self._verdicts.due(self._stamp, everything=True), everything=True)
        refuted, ghosts = self._ghosts.due()
        return Scored(_without_outlines(Samples.join([samples, self._witnessed.due()])), refuted=refuted, ghosts=ghosts)

    def _look_for_ghosts(
        self, frame: BoxFrame, own: Snapshot, world: Snapshot | None, testimonies: Sequence[Testimony]
    ) -> None:
        patches, has_box = patches_of(frame.solids), own.tracks["seen"] == own.stamp
        patches["identity"][own.tracks["row"][has_box]] = own.tracks["id"][has_box]
        patches["label"], patches["confidence"] = frame.labels, frame.confidence
        findings = np.zeros(len(patches), np.int64)
        if world:
            findings = self._opinion.findings(frame, world, patches, self._on_the_worlds_objects(frame, own, world))
        for each in testimonies:
            said = [each.findings.get(number, Finding.UNKNOWN) for number in patches["identity"].tolist()]
            findings = np.maximum(findings, np.array(said, np.int64))
        self._ghosts.add(frame, patches, findings)

    def _on_the_worlds_objects(self, frame: BoxFrame, own: Snapshot, world: Snapshot) -> np.ndarray:
        """(M,) for the frame's detections. The objects that the world has newly are noted as well."""
        solids, corners, is_new = self._opinion.objects(frame, world)
        outlines, cut = frame.view.boxes_of(corners)
        is_near = closeness(outlines, solids["is_whole"].copy(), np.zeros(len(solids)), frame.found) > 0
        if (born := is_new & ~cut).any():
            lately = frame.pose.inward(own.tracks["place"][own.stamp - own.tracks["seen"] <= 2 * LOST_AFTER])
            apart = np.abs(solids["centre"][born, None] - lately).min(axis=1, initial=np.inf)
            self._opinion.note_births(is_near[born].any(axis=1) | (apart < FARTHEST_OFF))
        return np.any(is_near, axis=0)


def _without_outlines(samples: Samples) -> Samples:
    """A sample's box is one in an image."""
    return replace(samples, box=np.zeros_like(samples.box)) if len(samples) else samples
