"""The references that one camera is scored against: the world's tracks, or the user's image boxes."""

from __future__ import annotations

import numpy as np

from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.scoring.camera.buffer import FrameBuffer
from pcd_ros.scoring.camera.displacement import MOST_BOXES, Comparison, Displacement
from pcd_ros.scoring.camera.frames import Frame
from pcd_ros.scoring.camera.hypotheses import Hypotheses
from pcd_ros.scoring.camera.mislabels import Mislabels
from pcd_ros.scoring.camera.overlay import reference_views
from pcd_ros.scoring.camera.pending import PendingMisses
from pcd_ros.scoring.camera.refutation import Refutation
from pcd_ros.scoring.camera.timing import Timing
from pcd_ros.scoring.camera.view import View
from pcd_ros.scoring.history import COVERS, SAME_IMAGE, History
from pcd_ros.scoring.matching import match_detections
from pcd_ros.scoring.missed_obstacles import MissedObstacles
from pcd_ros.scoring.outlook import CONFIDENT
from pcd_ros.scoring.types import ReferenceView, Scored
from pcd_ros.scoring.verdicts import Verdicts
from pcd_ros.sensors.types import Detections, ImageReferences
from pcd_ros.settings import Settings
from pcd_ros.world.kinds import Kinds
from pcd_ros.world.world import Snapshot


class TrackScorer:
    """Against the world's tracks, whether they are from LiDAR and radar or from the user's 3D boxes."""

    def __init__(self, snapshots: History[Snapshot], kinds: Kinds, camera: str, settings: Settings) -> None:
        self._snapshots, self._kinds, self._stamp = snapshots, kinds, 0.0
        self._verdicts, self._buffer = Verdicts(kinds), FrameBuffer(kinds, camera)
        self._timing, self._displacement = Timing(), Displacement()
        self._obstacles, self._pending = MissedObstacles(settings), PendingMisses(kinds.names, camera)
        self._mislabels = Mislabels(kinds.names)
        self._refutation = Refutation(kinds, camera, settings.reference.path_width)

    def ahead_of(self, stamp: float) -> float:
        """By how many seconds the world has got past an image."""
        return self._snapshots.latest - stamp - self._timing.offset + COVERS

    def score(self, detections: Detections, view: View | None) -> Scored | None:
        """The outcome of a frame; None if the world has nothing at its stamp."""
        stamp = detections.stamp
        snapshot = self._snapshots.nearest(stamp + self._timing.offset)
        if view is None or snapshot is None:
            return None
        frame = Frame(snapshot, view, detections, self._kinds, self._timing.offsets)
        hypotheses = Hypotheses.of(frame, snapshot, self._kinds, self._verdicts.confirmed())
        in_view = frame.sightings["track"][~frame.sightings["lost"]]
        self._mislabels.add(frame, hypotheses)
        explained = hypotheses.explained(frame, mislabels=bool(self._mislabels.words))
        self._verdicts.update(stamp, snapshot, in_view, hypotheses.votes(frame), explained)
        self._buffer.add(frame)
        self._stamp = stamp

        self._check_alignment(frame, snapshot, hypotheses)
        if fault := self._displacement.fault:
            self._buffer.discard_after(self._displacement.sound_until)
        in_doubt = self._displacement.in_doubt(stamp)
        held = hypotheses.held(frame, self._obstacles.qualities)
        scored = Scored(
            provisional=self._pending.update(stamp, hypotheses, {} if fault else self._verdicts.suspects()),
            samples=NO_SAMPLES if in_doubt else self._buffer.score(self._verdicts.due(stamp)),
            references=reference_views(hypotheses, self._kinds.names),
            missed_obstacle=self._obstacles.update(stamp, snapshot, held, looks_back=view.facing.real < 0),
            turned=fault.words if fault and fault.is_turn else "",
            misplaced=fault.words if fault and not fault.is_turn else "",
            offset=self._timing.offset,
            mislabelled=self._mislabels.words,
        )
        if not (fault or in_doubt):
            self._refutation.add(frame, snapshot, self._buffer.missed_unseen)
        return self._refutation.added_to(scored, stamp)

    def finish(self) -> Scored:
        """The samples and ghosts that are still pending, when no more frames will come."""
        samples = self._buffer.score(self._verdicts.due(self._stamp, everything=True), everything=True)
        return self._refutation.added_to(Scored(samples))

    def _check_alignment(self, frame: Frame, snapshot: Snapshot, hypotheses: Hypotheses) -> None:
        """Boxes beside their objects may be of another time. If they are not, they may be displaced."""
        rows, columns = hypotheses.anchors, (frame.confidence >= CONFIDENT).nonzero()[0]
        if not (len(rows) and len(columns)):
            return
        if self._timing.learn(frame, snapshot.moment, hypotheses, rows, columns):
            self._displacement.start_over()
            return
        rows, columns = rows[:MOST_BOXES], columns[: 2 * MOST_BOXES]
        comparison = Comparison(
            stamp=frame.stamp,
            track=hypotheses.tracks["identity"][rows],
            expected=hypotheses.box.take(rows, axis=0),
            is_exact=hypotheses.tracks["sweeps"][rows] > 0,
            found=frame.found.take(columns, axis=0),
            same_class=frame.counts_for.take(hypotheses.label[rows], axis=0).take(columns, axis=1),
            camera=frame.view.camera,
        )
        self._displacement.add(comparison)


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

    def finish(self) -> Scored:
        return Scored()
