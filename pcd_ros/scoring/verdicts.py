"""When a track's frames are scored, and as which class.

An object that the detector finds is known at once, and one that it misses only if the range sensors can tell what it
is. To count the first sooner or more often than the second would make the range too long. So the track's state alone
decides whether it is evidence, and when. The detector only votes on what it is, and adds samples that are no evidence.
"""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pcd_ros.compiled import Integers, IntegerTable, Matrix, Record, inner, kernel
from pcd_ros.scoring.matching import counts_for
from pcd_ros.world.kinds import PLAUSIBLE, Choice, Kinds
from pcd_ros.world.tracking.tracks import SETTLED, TRACK, State, Tracks
from pcd_ros.world.world import Snapshot

CONFIRMED = 1.15  # summed quality: two good frames, or more poor ones
VOTE_DECAY = 0.75  # for each frame; stray detections on clutter must not add up
AS_LIKELY = 0.6  # of the best fit
# s out of view after which an open track is scored as it stands. One that is no evidence waits twice as long, for a
# later track on its object that is.
LINGERS = 3.0
LONGEST_OPEN = 20.0  # s after which a track is scored as it stands, in view or not

Votes = dict[int, dict[Choice, float]]  # by track and choice, the quality of a detection on it


class Verdict(NamedTuple):
    """That a track's frames since `after` are to be scored."""

    track: Record
    after: float
    choices: tuple[Choice, ...]  # several where a miss could be of any of them
    evidence: bool


@dataclass
class Followed:
    """One track in one detector's view."""

    open_since: float  # the stamp of its first frame that has no verdict
    in_view_at: float
    choices: list[Choice]  # all that there are
    track: Record = None  # as the world last had it, and its fit for each choice
    fits: list[float] = field(default_factory=list)
    state: int = State.CLUTTER  # the track's; a plain number is far quicker to compare
    suits: list[bool] = field(default_factory=list)  # whether the range sensors take it for each
    votes: dict[Choice, float] = field(default_factory=dict)
    confirmed: Choice | None = None  # by the detector
    scored_until: float = -math.inf
    counted_as: int | None = None  # the class under which it has given evidence; as another it is something else
    explained: int = 0  # frames in which detections of something else have covered it

    @property
    def likely(self) -> dict[int, Choice]:
        """The classes that the range sensors take it for, each with its best choice."""
        return self._best(self.suits, self.counted_as)

    @property
    def is_decided(self) -> bool:
        """Whether the range sensors have nothing left to find out. A far runner may yet turn out to be a cyclist."""
        return self.state == State.ROAD_USER and (self.suits.count(True) <= 1 or len(self.likely) <= 1)

    def count(self, votes: dict[Choice, float]) -> None:
        """Take one frame's votes. A confirmed choice stands until another has more."""
        if votes or self.votes:
            self.votes = {
                each: VOTE_DECAY * self.votes.get(each, 0) + votes.get(each, 0) for each in self.votes | votes
            }
            best = max(self.votes, key=self.votes.__getitem__)
            if self.votes[best] >= CONFIRMED and self.track["hits"] >= SETTLED:
                self.confirmed = best

    def verdict(self, finds: np.ndarray) -> Verdict | None:
        """As what the detector has confirmed, if that still fits; else as what the range sensors take it for.

        `finds` says for each class which detected ones count for it. A cyclist stays one under a person's box.
        """
        likely = self.likely if self.explained < SETTLED else {}
        choices = tuple(likely.values())
        found = self.confirmed.label if self.confirmed else None
        if self.confirmed and (found in likely or not finds[list(likely), found].any()):
            own: Choice | None = self.confirmed
            if self.fits[self.choices.index(self.confirmed)] <= PLAUSIBLE:
                own = self._best([fit > PLAUSIBLE for fit in self.fits]).get(self.confirmed.label)
            choices = (own,) if own else choices
        return Verdict(self.track, self.scored_until, choices, choices[0].label in likely) if choices else None

    def _best(self, allowed: list[bool], label: int | None = None) -> dict[int, Choice]:
        """By class, or for that one alone; among equals the first, which is the commonest."""
        best: dict[int, Choice] = {}
        fit_of: dict[int, float] = {}
        for choice, fit, is_allowed in zip(self.choices, self.fits, allowed, strict=True):
            if is_allowed and label in (None, choice.label) and fit > fit_of.get(choice.label, -math.inf):
                best[choice.label], fit_of[choice.label] = choice, fit
        return best


class Verdicts:
    """Follows the tracks in view that are likely road users, or that a detection has been on."""

    def __init__(self, kinds: Kinds) -> None:
        self._choices, self._counts_for = kinds.choices, counts_for(kinds.names, np.array(kinds.names))
        self._table = kinds.choice_table
        self._by_id: dict[int, Followed] = {}

    def confirmed(self) -> dict[int, Choice]:
        """What the detector has confirmed each track as, by id."""
        return {number: each.confirmed for number, each in self._by_id.items() if each.confirmed}

    def suspects(self) -> dict[int, Followed]:
        """By id, the open tracks in our path, whose misses count until they turn out to be no road users.

        Those beside it wait for their verdict, since from afar a hedge often looks like a car.
        """
        return {
            number: each
            for number, each in self._by_id.items()
            if each.track["in_the_way"]
            and not each.explained
            and each.state >= State.LIKELY_ROAD_USER
            and not each.is_decided
        }

    def update(
        self, stamp: float, snapshot: Snapshot, in_view: np.ndarray, votes: Votes, explained: Collection[int] = ()
    ) -> None:
        """Take in a frame: the rows of the tracks in view, the detections' votes, and the ids that they explain."""
        followed_ids = np.array(sorted({*self._by_id, *votes}), np.int64)
        tracks, fits, suits, seen = _to_follow(snapshot.tracks, snapshot.fits, in_view, followed_ids, self._table)
        columns = tracks["id"], tracks["state"], fits, suits, seen
        for track, number, state, its_fits, its_suits, is_seen in zip(
            tracks, *(each.tolist() for each in columns), strict=True
        ):
            if number not in self._by_id:
                self._by_id[number] = Followed(max(float(track["born"]), stamp - LONGEST_OPEN), stamp, self._choices)
            followed = self._by_id[number]
            followed.track, followed.state, followed.fits, followed.suits = track, state, its_fits, its_suits
            if is_seen:
                followed.in_view_at = stamp
                followed.explained += number in explained
                followed.count(votes.get(number, {}))

    def due(self, stamp: float, everything: bool = False) -> list[Verdict]:
        """The verdicts that are due after the frame at `stamp`."""
        verdicts = []
        for number, followed in list(self._by_id.items()):
            lingers = LINGERS if followed.state >= State.LIKELY_ROAD_USER else 2 * LINGERS
            is_over = everything or stamp - followed.in_view_at > lingers
            is_due = is_over or stamp - followed.open_since > LONGEST_OPEN or followed.is_decided
            if is_due and followed.in_view_at > followed.scored_until:
                if verdict := followed.verdict(self._counts_for):
                    verdicts.append(verdict)
                    followed.scored_until = stamp
                    if verdict.evidence and len(verdict.choices) == 1 and not verdict.track["is_whole"]:
                        followed.counted_as = verdict.choices[0].label
                followed.open_since = stamp
            if is_over:
                del self._by_id[number]
        return verdicts


@kernel
def _to_follow(
    tracks: Tracks, fits: Matrix, in_view: Integers, ids: Integers, choices: IntegerTable
) -> tuple[np.ndarray, ...]:
    """The tracks with these rising ids, and the likely road users in view: their fits and suits, and if in view."""
    seen, rows, count, at = np.zeros(len(tracks), np.bool_), np.empty(len(tracks), np.int64), 0, 0
    for row in in_view:
        seen[row] = True
    for row, track in enumerate(tracks):
        while at < len(ids) and ids[at] < track["id"]:
            at += 1
        if (at < len(ids) and ids[at] == track["id"]) or (seen[row] and track["state"] >= State.LIKELY_ROAD_USER):
            rows[count], count = row, count + 1
    kept, their_fits = np.empty(count, TRACK), np.empty((count, len(choices)))
    for at, row in enumerate(rows[:count]):
        kept[at], seen[at] = tracks[row], seen[row]
        for column in range(len(choices)):
            their_fits[at, column] = fits[row, column]
    return kept, their_fits, _suits(kept, their_fits, choices), seen[:count]


@inner
def _suits(tracks: np.ndarray, fits: np.ndarray, choices: np.ndarray) -> np.ndarray:
    """(tracks, choices) bool: what the range sensors take each likely road user for."""
    suits = np.zeros(fits.shape, np.bool_)
    for row, track in enumerate(tracks):
        if track["state"] >= State.LIKELY_ROAD_USER:
            least = max(np.float32(AS_LIKELY) * track["fit"].max(), PLAUSIBLE)
            for column in range(len(choices)):
                suits[row, column] = fits[row, column] >= least and not track["doubted"][choices[column, 0]]
    return suits
