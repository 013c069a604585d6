"""The references that one camera is scored against: the world's tracks, or the user's image boxes."""

from __future__ import annotations

import numpy as np

from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.scoring.camera.beliefs import Beliefs
from pcd_ros.scoring.camera.buffer import FrameBuffer
from pcd_ros.scoring.camera.calibration import Calibration
from pcd_ros.scoring.camera.conventions import BoxConventions
from pcd_ros.scoring.camera.frames import CONFIDENT, Frame
from pcd_ros.scoring.camera.hypotheses import Hypotheses
from pcd_ros.scoring.camera.obstacles import MissedObstacles
from pcd_ros.scoring.camera.pending import PendingMisses, reference_views
from pcd_ros.scoring.camera.timing import Timing
from pcd_ros.scoring.camera.view import View
from pcd_ros.scoring.history import COVERS, SAME_IMAGE, History
from pcd_ros.scoring.matching import match_detections
from pcd_ros.scoring.types import ReferenceView, Scored
from pcd_ros.sensors.types import Detections, ImageReferences
from pcd_ros.world.kinds import Kinds
from pcd_ros.world.tracking.state import SPARSE, WHOLE
from pcd_ros.world.world import Snapshot


class TrackScorer:
    """Against the world's tracks, whether they are from LiDAR and radar or from the user's 3D boxes."""

    def __init__(self, snapshots: History[Snapshot], kinds: Kinds, camera: str) -> None:
        self._snapshots, self._kinds = snapshots, kinds
        self._stands_for = np.array([[name in names for name in kinds.names] for names in kinds.classes])
        self._beliefs, self._buffer = Beliefs(self._stands_for), FrameBuffer(kinds, camera)
        self._timing, self._calibration = Timing(), Calibration()
        self._obstacles, self._pending = MissedObstacles(), PendingMisses(kinds, camera)
        self._conventions, self._stamp = BoxConventions(), 0.0

    def ahead_of(self, stamp: float) -> float:
        return self._snapshots.latest - stamp - self._timing.offset + COVERS

    def score(self, detections: Detections, view: View | None) -> Scored | None:
        timing, calibration, beliefs = self._timing, self._calibration, self._beliefs
        snapshot = self._snapshots.nearest(detections.stamp + timing.offset)
        if view is None or snapshot is None:
            return None
        frame, tracks, self._stamp = (
            Frame(snapshot, view, detections, self._kinds, timing.offsets),
            snapshot.tracks,
            detections.stamp,
        )
        hypotheses = Hypotheses.of(frame, tracks, self._stands_for, beliefs.confirmed())
        beliefs.update(frame, tracks, hypotheses)
        self._buffer.add(frame)

        witnesses = _witnesses(tracks, hypotheses)
        found = detections.box[detections.confidence >= CONFIDENT]
        size = view.camera.width, view.camera.height
        self._conventions.add(tracks["id"][hypotheses.track[witnesses]], hypotheses.box[witnesses], found, size)
        if timing.learn(frame, hypotheses, witnesses):
            calibration.start_over()
        else:
            calibration.check(frame, hypotheses, witnesses[tracks["sweeps"][hypotheses.track[witnesses]] > 0])
        if calibration.fault:
            self._buffer.discard_since(calibration.doubted_since)
        if self._conventions.mistake:
            self._buffer.discard_since(-np.inf)

        self._obstacles.update(frame, tracks, hypotheses)
        provisional = self._pending.update(frame, hypotheses, {} if calibration.fault else beliefs.suspects())
        samples = NO_SAMPLES if calibration.in_doubt(frame.stamp) else self._buffer.score(beliefs.due(frame.stamp))
        references = reference_views(frame, tracks, hypotheses, self._kinds)
        knocked = calibration.turned and self._conventions.were_right
        mistake = "" if knocked else self._conventions.mistake  # it can pass for a turned camera
        faults = ("", mistake) if mistake else (calibration.turned, calibration.misplaced)
        return Scored(samples, references, provisional, self._obstacles.nearest, *faults, timing.offset)

    def finish(self) -> Samples:
        return self._buffer.score(self._beliefs.due(self._stamp, everything=True))


def _witnesses(tracks: np.ndarray, hypotheses: Hypotheses) -> np.ndarray:
    """Of each track that is surely a road user and well measured its likeliest hypothesis, the nearest first."""
    track = hypotheses.track
    well = ((tracks["wholeness"] > WHOLE) & ((tracks["points"] >= SPARSE) | tracks["boxed"])) | (tracks["sweeps"] == 0)
    likely = (hypotheses.kind == tracks["kind"][track]) & (hypotheses.label >= 0)
    rows = np.flatnonzero(
        hypotheses.in_sight & likely & well[track] & (hypotheses.known | (tracks["certainty"][track] > 0))
    )
    return rows[hypotheses.boxes["distance"][rows].argsort()]


class BoxScorer:
    """Against the user's image boxes with distances. Each is scored as it is."""

    def __init__(self, given: History[ImageReferences], camera: str) -> None:
        self._given, self._camera = given, camera

    def ahead_of(self, stamp: float) -> float:
        return self._given.latest - stamp + SAME_IMAGE

    def score(self, detections: Detections, view: View | None) -> Scored | None:
        given = self._given.nearest(detections.stamp, SAME_IMAGE)
        if given is None:
            return None
        found = match_detections(given.box, given.class_name, detections)
        bearing = view.bearings_of(given.box).mean(axis=1) + np.angle(view.facing) if view else np.nan
        samples = Samples.of(
            given.distance, found.iou, found.confidence, time=detections.stamp, track=given.track,
            class_name=given.class_name, box=given.box, camera=self._camera, bearing=np.angle(np.exp(1j * bearing)),
        )  # fmt: skip
        columns = (given.track, given.class_name, given.distance, given.box, found.row, samples.quality)
        rows = zip(*(each.tolist() for each in columns), strict=True)
        return Scored(
            samples, tuple(ReferenceView(a, b, c, tuple(box), row, quality, "") for a, b, c, box, row, quality in rows)
        )

    def finish(self) -> Samples:
        return NO_SAMPLES
