"""The frames of tracks that are not yet known to be road users, kept so that they can be scored later."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from pcd_ros.reference.scoring.sightings import SIGHTING, complete
from pcd_ros.reference.view import Pose, View
from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.scoring.matching import match_detections
from pcd_ros.sensors.types import Detections

MOST_FRAMES = 600  # of one track: an approach from 250 m in town, at 15 Hz
VOTE_MEMORY = 0.75  # for each frame without a detection; stray ones on clutter must not add up
WAITS = 3.0  # s for a track to be seen again

Trail = list[tuple[float, complex]]  # stamps, and places on the ground


@dataclass(frozen=True)
class PastFrame:
    """One frame's sightings and detections."""

    sightings: np.ndarray
    detections: Detections
    free: np.ndarray  # (M,) bool, the detections that no road user has taken
    pose: Pose  # of the view frame on the ground


@dataclass
class Candidate:
    """A track that may turn out to be a road user."""

    seen: float
    frames: deque[tuple[PastFrame, int]] = field(default_factory=lambda: deque(maxlen=MOST_FRAMES))
    votes: dict[int, tuple[int, float]] = field(default_factory=dict)  # by kind: the last frame, and the sum


class Hindsight:
    """The candidates by track."""

    def __init__(self) -> None:
        self._candidates: dict[int, Candidate] = {}
        self._frames = 0

    def vote(self, track: int, kind: int, quality: float, stamp: float) -> float:
        """Count a detection on a track, and return the sum so far."""
        votes = self._candidate(track, stamp).votes
        frame, earlier = votes.get(kind, (self._frames, 0.0))
        votes[kind] = self._frames, earlier * VOTE_MEMORY ** (self._frames - frame - 1) + quality
        return votes[kind][1]

    def keep(self, frame: PastFrame) -> None:
        """Add a frame to each of its tracks, and forget the tracks that have ended."""
        stamp = frame.detections.stamp
        self._frames += 1
        for row, track in enumerate(frame.sightings["id"].tolist()):
            self._candidate(track, stamp).frames.append((frame, row))
        self._candidates = {track: each for track, each in self._candidates.items() if stamp - each.seen < WAITS}

    def score(
        self, track: int, identity: int, class_name: str, size: np.ndarray, view: View, after: float
    ) -> tuple[Samples, Trail]:
        """The samples of a track's frames later than `after`, now that its class and size are known, and its path."""
        candidate = self._candidates.pop(track, None)
        past = [
            (frame, row) for frame, row in (candidate.frames if candidate else ()) if frame.detections.stamp > after
        ]
        if not past:
            return NO_SAMPLES, []
        sightings = np.frombuffer(b"".join(frame.sightings[row].tobytes() for frame, row in past), SIGHTING)
        whole = complete(sightings, np.broadcast_to(size, (len(past), 3)), view)
        places = zip(past, whole.solids.centre.tolist(), strict=True)
        trail = [(frame.detections.stamp, complex(frame.pose.outward(centre))) for (frame, _), centre in places]
        rows = np.flatnonzero(whole.unseen == "")
        frames = [past[row][0] for row in rows]
        return scored_against(frames, whole.box[rows], whole.distance[rows], identity, class_name), trail

    def _candidate(self, track: int, stamp: float) -> Candidate:
        candidate = self._candidates.get(track) or self._candidates.setdefault(track, Candidate(stamp))
        candidate.seen = stamp
        return candidate


def scored_against(
    frames: Sequence[PastFrame], box: np.ndarray, distance: np.ndarray, identity: int, class_name: str
) -> Samples:
    """One road user's samples in N past frames, given its (N, 4) boxes. It takes the detections that it matches."""
    scores = np.zeros((len(frames), 3))
    for score, frame, one in zip(scores, frames, box[:, None], strict=True):
        score[0] = frame.detections.stamp
        if frame.free.any():
            found = match_detections(one, np.array([class_name]), frame.detections, free=frame.free)
            score[1:] = found.iou[0], found.confidence[0]
            frame.free[found.row[found.row >= 0]] = False
    time, iou, confidence = scores.T
    return Samples.of(distance, iou, confidence, time=time, track=identity, class_name=class_name, box=box)
