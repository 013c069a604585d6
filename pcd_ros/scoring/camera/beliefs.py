"""What one camera believes of each track, and when that is enough to make the track's samples final.

An object that the camera finds is known at once, and one that it misses only if the range sensors can tell what it
is. To count the first sooner or more often than the second would make the range too long. So the range sensors alone
decide whether a track is evidence; the camera only says which kind it is, and adds tracks that are not evidence.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np

from pcd_ros.compiled import Record
from pcd_ros.scoring.camera.frames import CONFIDENT, Frame
from pcd_ros.scoring.camera.hypotheses import Hypotheses
from pcd_ros.scoring.camera.projection import MOST_HIDDEN
from pcd_ros.scoring.matching import FITS
from pcd_ros.world.tracking.motion import FRAGMENTARY
from pcd_ros.world.tracking.state import CERTAIN, PLAUSIBLE, SUSPECTED
from pcd_ros.world.tracking.tracks import SETTLED

CONFIRMED = 1.15  # summed quality: two good frames, or more poor ones
VOTE_MEMORY = 0.75  # for each frame without a vote; stray detections on clutter must not add up
RADAR_TELLS_APART = 50.0  # m within which a radar alone can say which standing thing a detection is on
LIKELY = 0.6  # of the best fit, from which a kind is as likely as the best
# s out of view after which an unresolved track is settled as it stands. One that is no evidence waits twice as long,
# for a later track on its object that is.
LINGERS = 3.0
MEMORY = 20.0  # s of frames; a track that stays unresolved is settled before they go

Choice = tuple[int, int]  # a kind, and a class by number


@dataclass
class Belief:
    """One track in one camera."""

    track: Record  # as the world last had it
    waiting_since: float  # the stamp of its first frame that is not yet final
    in_view_at: float
    votes: dict[Choice, float] = field(default_factory=dict)
    confirmed: Choice | None = None
    scored_until: float = -math.inf


@dataclass(frozen=True)
class Verdict:
    """That a track's frames since `after` are to be scored."""

    track: Record
    after: float
    choices: tuple[Choice, ...]  # several where a miss could be of any of them
    evidence: bool


class Beliefs:
    """Of the tracks that the range sensors suspect or that a detection has been on."""

    def __init__(self, stands_for: np.ndarray) -> None:
        self._choices: list[Choice] = [(kind, label) for kind, label in np.argwhere(stands_for).tolist()]
        self._by_id: dict[int, Belief] = {}

    def confirmed(self) -> dict[int, int]:
        """The kind of each track that the camera has confirmed, by id."""
        return {number: belief.confirmed[0] for number, belief in self._by_id.items() if belief.confirmed}

    def suspects(self) -> dict[int, Belief]:
        """The tracks in our path that count as missed road users unless they turn out to be none, by id.

        Those beside it wait for their verdict, since from afar a hedge often looks like a car.
        """
        return {
            number: belief
            for number, belief in self._by_id.items()
            if belief.track["in_path"] and belief.track["certainty"] >= SUSPECTED and not self._is_resolved(belief)
        }

    def update(self, frame: Frame, tracks: np.ndarray, hypotheses: Hypotheses) -> None:
        """Take in what the world now says of each track, and the votes of a frame's detections."""
        ballots = _ballots(frame, tracks, hypotheses)
        in_view = frame.sightings["track"][~frame.sightings["lost"]]
        seen = set(tracks["id"][in_view].tolist())
        wanted = {*self._by_id, *ballots, *tracks["id"][in_view[tracks["certainty"][in_view] >= SUSPECTED]].tolist()}
        rows = tracks["id"].searchsorted(list(wanted)).clip(max=len(tracks) - 1).tolist() if len(tracks) else []
        for number, track in zip(wanted, tracks.take(rows), strict=False):
            if track["id"] != number:
                continue
            if number not in self._by_id:
                self._by_id[number] = Belief(track, max(float(track["born"]), frame.stamp - MEMORY), frame.stamp)
            belief = self._by_id[number]
            belief.track, belief.in_view_at = track, frame.stamp if number in seen else belief.in_view_at
            if number in seen:
                _count(belief, ballots.get(number, {}))

    def due(self, stamp: float, everything: bool = False) -> list[Verdict]:
        """The verdicts that are due after the frame at `stamp`."""
        verdicts = []
        for number, belief in list(self._by_id.items()):
            certainty = belief.track["certainty"]
            over = everything or stamp - belief.in_view_at > LINGERS * (1 + (certainty < SUSPECTED))
            overdue = over or stamp - belief.waiting_since > MEMORY
            if belief.in_view_at > belief.scored_until and (overdue or self._is_resolved(belief)):
                if choices := self.choices(belief):
                    likely = _likely(belief.track, self._choices)
                    evidence = certainty >= SUSPECTED and choices[0][1] in {label for _, label in likely}
                    verdicts.append(Verdict(belief.track, belief.scored_until, choices, bool(evidence)))
                    belief.scored_until = stamp
                belief.waiting_since = stamp
            if over:
                del self._by_id[number]
        return verdicts

    def _is_resolved(self, belief: Belief) -> bool:
        """Whether it is a road user, and of one class. A far runner waits for the camera to say "no cyclist".

        A suspect in our path need not wait once the camera has it, since its misses would have counted at once too.
        """
        track = belief.track
        if track["certainty"] < CERTAIN:
            return bool(belief.confirmed and track["certainty"] >= SUSPECTED and track["in_path"])
        return bool(belief.confirmed) or len(self.choices(belief)) <= 1

    def choices(self, belief: Belief) -> tuple[Choice, ...]:
        """What a track is taken for: by the camera if it has seen it, and else by the range sensors."""
        if belief.confirmed and not (belief.track["boxed"] and belief.track["certainty"] >= CERTAIN):
            return (belief.confirmed,)
        return _likely(belief.track, self._choices) if belief.track["certainty"] >= SUSPECTED else ()


def _likely(track: Record, choices: list[Choice]) -> tuple[Choice, ...]:
    """The likeliest kind of each class that is about as likely as the best of all."""
    if track["boxed"]:
        return ((int(track["kind"]), int(track["label"]) - 1),) * bool(track["label"])
    fit = track["fit"].tolist()
    least = max(LIKELY * max(fit), PLAUSIBLE)
    best: dict[int, Choice] = {}
    for kind, label in choices:
        if fit[kind] >= least and (label not in best or fit[kind] > fit[best[label][0]]):
            best[label] = kind, label
    return tuple(best.values())


def _ballots(frame: Frame, tracks: np.ndarray, hypotheses: Hypotheses) -> dict[int, dict[Choice, float]]:
    """By track and choice, the quality of the confident detection on it."""
    ballots: dict[int, dict[Choice, float]] = {}
    detections = frame.detections
    for at in np.flatnonzero((hypotheses.iou >= FITS) & (hypotheses.boxes["hidden"] <= MOST_HIDDEN)).tolist():
        track, column, label = tracks[hypotheses.track[at]], hypotheses.match[at], int(hypotheses.label[at])
        placed = track["wholeness"] > FRAGMENTARY or track["moves"]
        # With a LiDAR, that will soon tell a parked car from the post beside it.
        placed = placed or (not frame.lidar_sees and hypotheses.boxes["distance"][at] < RADAR_TELLS_APART)
        parked = frame.riderless[column] and not track["moves"]
        if detections.confidence[column] >= CONFIDENT and placed and not parked and frame.labels[column] == label:
            quality = hypotheses.iou[at] * detections.confidence[column]
            ballots.setdefault(int(track["id"]), {})[int(hypotheses.kind[at]), label] = float(quality)
    return ballots


def _count(belief: Belief, ballot: dict[Choice, float]) -> None:
    """A confirmed kind stands until another has more votes, or until the track no longer fits it."""
    if not ballot and not belief.votes:
        return
    votes, track = belief.votes, belief.track
    belief.votes = votes = {each: VOTE_MEMORY * votes.get(each, 0.0) + ballot.get(each, 0.0) for each in votes | ballot}
    best = max(votes, key=votes.__getitem__)
    if votes[best] >= CONFIRMED and track["hits"] >= SETTLED:
        belief.confirmed = best
    elif belief.confirmed and track["fit"][belief.confirmed[0]] < PLAUSIBLE < track["fit"].max():
        belief.confirmed = None
