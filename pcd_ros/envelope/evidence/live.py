"""The evidence of the present drive, for one class in one condition, in bounded room."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from pcd_ros.envelope.evidence import rows
from pcd_ros.envelope.evidence.places import with_standing_places
from pcd_ros.envelope.evidence.recent import RECENT_OBJECTS
from pcd_ros.envelope.evidence.rows import ARRIVED, CLOCK, NO_LIVE_EVIDENCE, OBJECT, ROWS, TIME, select
from pcd_ros.metric.stepwise import Steps

LIVE_OBJECTS = 1024  # the latest ones count; earlier ones are kept for the next profile only


class LiveEvidence:
    """Only the objects that were seen last are sorted and thinned again and again."""

    def __init__(self) -> None:
        self.oldest = math.inf  # on the ageing clock, of the frames that count
        self._fresh = [NO_LIVE_EVIDENCE]
        self._passed = NO_LIVE_EVIDENCE  # earlier objects, in order and with their standing places
        self._archive: list[np.ndarray] = []  # what no longer counts

    def add(self, evidence: np.ndarray) -> None:
        """Take samples."""
        self._fresh.append(evidence)

    def fresh(self) -> np.ndarray:
        """The objects that were seen last, in order."""
        if len(self._fresh) > 1:
            self._fresh = [rows.thinned(np.concatenate(self._fresh, axis=1))]
        return self._fresh[0]

    def counting(self, oldest: float) -> Steps[np.ndarray]:
        """All that counts, in order. Frames from before `oldest` on the ageing clock no longer do."""
        yield 6 * self.fresh().shape[1]
        fresh = self.fresh()
        if len(starts := rows.starts_of(fresh)) > RECENT_OBJECTS:
            staleness = (-np.maximum.reduceat(fresh[ARRIVED], starts)).argsort(kind="stable").argsort()
            has_passed = (staleness >= RECENT_OBJECTS)[rows.objects_of(fresh)]
            passed = np.concatenate([self._passed, with_standing_places(select(fresh, has_passed))], axis=1)
            self._fresh, self._passed = [select(fresh, ~has_passed)], rows.latest(passed, LIVE_OBJECTS - RECENT_OBJECTS)
            self._archive.append(passed[:, : passed.shape[1] - self._passed.shape[1]].copy())
            yield 2 * passed.shape[1]
        if self.oldest < oldest:
            self.set_aside(lambda evidence: evidence[CLOCK] < oldest)
            yield 2 * self._passed.shape[1]
        yield from self._cap_archive()
        live = np.concatenate([self._passed, with_standing_places(self.fresh())], axis=1)
        self.oldest = float(live[CLOCK].min(initial=math.inf))
        yield live.shape[1]
        return live

    def set_aside(self, which: Callable[[np.ndarray], np.ndarray]) -> None:
        """Keep the samples that a function marks for the next profile only."""
        self._archive += [each.compress(which(each), axis=1) for each in (self._passed, self.fresh())]
        self._passed, self._fresh = (
            select(self._passed, ~which(self._passed)),
            [select(self.fresh(), ~which(self.fresh()))],
        )

    def forget_from(self, stamp: float) -> None:
        """Drop the frames that are not earlier."""
        self._passed, *self._fresh = (select(each, each[TIME] < stamp) for each in (self._passed, self.fresh()))

    def measured(self, since: float) -> np.ndarray:
        """For a profile: the objects that have had a sample at this steady time or later."""
        parts = [*self._archive, self._passed, *self._fresh]
        keys = np.unique(np.concatenate([each[OBJECT, each[ARRIVED] >= since] for each in parts]))
        chosen = np.concatenate([select(each, np.isin(each[OBJECT], keys)) for each in parts], axis=1)
        return with_standing_places(rows.thinned(chosen[:ROWS, chosen[TIME].argsort(kind="stable")]))

    def _cap_archive(self) -> Steps[None]:
        """What it drops would not get into a profile either."""
        self._archive = [each for each in self._archive if each.size]
        if len(self._archive) > rows.MAX_OBJECTS // 32:
            self._archive = [np.concatenate(self._archive, axis=1)]
            yield 2 * self._archive[0].shape[1]
            self._archive[0] = rows.capped(self._archive[0])
            yield 3 * self._archive[0].shape[1]
