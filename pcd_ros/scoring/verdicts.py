"""When a track's frames are scored, and as which class.

An object that the detector finds is known at once, and one that it misses only if the range sensors can tell what it
is. To count the first sooner or more often than the second would make the range too long. So the track's state alone
decides whether it is evidence, and when. The detector only votes on what it is, and adds samples that are no evidence.
"""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from pcd_ros.compiled import IntegerTable, Matrix, Record, kernel
from pcd_ros.scoring.matching import counts_for
from pcd_ros.world.kinds import PLAUSIBLE, Choice, Kinds
from pcd_ros.world.tracking.tracks import SETTLED, State, Tracks
from pcd_ros.world.world import Snapshot

CONFIRMED = 1.15  # summed quality: two good frames, or more poor ones
VOTE_DECAY = 0.75  # for each frame; stray detections on clutter must not add up
AS_LIKELY = 0.6  # of the best fit
# s out of view after which an open track is scored as it stands. One that is no evidence waits twice as long, for a
# later track on its object that is.
LINGERS = 3.0
LONGEST_OPEN = 20.0  # s after which a track is scored as it stands, in view or not

Votes = dict[int, dict[Choice, float]]  # by track and choice, the quality of a detection on it


@dataclass(frozen=True)
class Verdict:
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
    track: Record = None  # as the world last had it, and its fit for each choice
    fits: dict[Choice, float] = field(default_factory=dict)
    state: int = State.CLUTTER  # the track's; a plain number is far quicker to compare
    suited: list[Choice] = field(default_factory=list)  # those that the range sensors take it for
    votes: dict[Choice, float] = field(default_factory=dict)
    confirmed: Choice | None = None  # by the detector
    scored_until: float = -math.inf
    counted_as: int | None = None  # the class under which it has given evidence; as another it is something else
    explained: int = 0  # frames in which detections of something else have covered it

    @property
    def likely(self) -> dict[int, Choice]:
        """The classes that the range sensors take it for, each with its best choice."""
        return self._best([choice for choice in self.suited if self.counted_as in (None, choice.label)])

    @property
    def is_decided(self) -> bool:
        """Whether the range sensors have nothing left to find out. A far runner may yet turn out to be a cyclist."""
        return self.state == State.ROAD_USER and len(self.likely) <= 1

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
            plausible = [choice for choice, fit in self.fits.items() if fit > PLAUSIBLE]
            own = self.confirmed if self.confirmed in plausible else self._best(plausible).get(self.confirmed.label)
            choices = (own,) if own else choices
        return Verdict(self.track, self.scored_until, choices, choices[0].label in likely) if choices else None

    def _best(self, choices: list[Choice]) -> dict[int, Choice]:
        """By class; among equals the first, which is the commonest."""
        best: dict[int, Choice] = {}
        for choice in choices:
            if choice.label not in best or self.fits[choice] > self.fits[best[choice.label]]:
                best[choice.label] = choice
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
        ids, states = snapshot.tracks["id"].tolist(), snapshot.tracks["state"].tolist()
        seen, row_of = {ids[row] for row in in_view.tolist()}, dict(zip(ids, range(len(ids)), strict=True))
        likely = [ids[row] for row in in_view.tolist() if states[row] >= State.LIKELY_ROAD_USER]
        wanted = sorted(row_of.keys() & {*self._by_id, *votes, *likely})  # the others have ended
        rows = np.array([row_of[number] for number in wanted], np.int64)
        tracks, fits = snapshot.tracks.take(rows), snapshot.fits.take(rows, axis=0)
        suits = _suits(tracks, fits, self._table).tolist()
        for number, track, its_fits, its_suits in zip(wanted, tracks, fits.tolist(), suits, strict=True):
            if number not in self._by_id:
                self._by_id[number] = Followed(max(float(track["born"]), stamp - LONGEST_OPEN), stamp)
            followed = self._by_id[number]
            followed.track, followed.fits = track, dict(zip(self._choices, its_fits, strict=True))
            followed.state, followed.suited = states[row_of[number]], list(compress(self._choices, its_suits))
            if number in seen:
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
def _suits(tracks: Tracks, fits: Matrix, choices: IntegerTable) -> np.ndarray:
    """(tracks, choices) bool: what the range sensors take each likely road user for."""
    suits = np.zeros(fits.shape, np.bool_)
    for row, track in enumerate(tracks):
        if track["state"] >= State.LIKELY_ROAD_USER:
            least = max(np.float32(AS_LIKELY) * track["fit"].max(), PLAUSIBLE)
            for column in range(len(choices)):
                suits[row, column] = fits[row, column] >= least and not track["doubted"][choices[column, 0]]
    return suits
