"""The conditions that one detector knows, from a profile or from this drive, and which of them it is in."""

from __future__ import annotations

import itertools
import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from pcd_ros.causes import Cause
from pcd_ros.envelope.clarity import Clarity, Thinning
from pcd_ros.envelope.conditions import between, covered_by, difference
from pcd_ros.envelope.evidence.known_condition import KnownCondition
from pcd_ros.envelope.evidence.ledger import Ledger
from pcd_ros.envelope.evidence.rows import NO_LIVE_EVIDENCE, TIME, select
from pcd_ros.envelope.profile.stored import MAX_CONDITIONS, Condition, Stored
from pcd_ros.settings import Settings

CLEARLY_INSIDE = 0.7  # departure at which a better known condition takes over, so that an edge does not flicker
NEIGHBOURS_PERIOD = 1.0  # s between searches for the other conditions whose ranges hold in the present ones
OUTWEIGHS = 2  # times as many objects, with which another condition knows more than a profile's own
VISITS_KEPT = 32  # for samples that are scored in hindsight

Neighbours = tuple[KnownCondition, ...]  # the least of their ranges holds


class KnownConditions:
    """Without images there is one condition: the poorest that the profile has."""

    def __init__(self, settings: Settings, known: Sequence[Condition], has_images: bool) -> None:
        self._settings = settings
        self._entries = [KnownCondition(settings, condition) for condition in known]
        self.current = KnownCondition(settings, Condition(None, {}))
        if self._entries and not has_images:
            self.current = min(self._entries, key=KnownCondition.poorness)
        self._has_images = has_images
        self._visits = deque([(-math.inf, self.current)], maxlen=VISITS_KEPT)
        self._neighbours: dict[str, Neighbours] = {}  # by class
        self._searched_at = -math.inf

    def follow(self, present: np.ndarray, stamp: float, now: float) -> Cause | None:
        """Take the conditions at a frame. If they are no longer the same, say how they have changed."""
        left = self.current
        stays = left.centre is None or left.departure(present) < 1
        others = [(each.departure(present), each) for each in self._entries if each is not left and each.objects]
        if stays and left.centre is not None:
            others = [(gap, each) for gap, each in others if gap < CLEARLY_INSIDE and each.objects > left.objects]
            others = [(gap, each) for gap, each in others if not left.objects or gap < left.departure(present)]
        gap, nearest = min(others, key=lambda pair: pair[0], default=(math.inf, left))
        if gap < 1 or not stays:
            self.current = nearest if gap < 1 else KnownCondition(self._settings, Condition(None, {}))
            self._visits.append((-math.inf if left.centre is None else stamp, self.current))
            self._entries = self._known([left])[:MAX_CONDITIONS]
        clarity = Clarity.at(present)
        self.current.note(present, clarity, now)
        self.current.thin(clarity.thinning(self.current.clarity))
        if self.current is not left or now >= self._searched_at + NEIGHBOURS_PERIOD:
            self._neighbours, self._searched_at = self._best(self._around(present), clarity), now
        for name, neighbours in self._neighbours.items():
            thinning = _thinning(neighbours, clarity)
            for each in neighbours:
                each.ledgers[name].thinning = thinning
        return None if self.current is left or left.centre is None else difference(present, left.centre, left.cues)

    def add(self, name: str, evidence: np.ndarray, new_objects: int) -> np.ndarray:
        """Enter a class's samples under the conditions of their own frames, and return those of the present visit."""
        present = None
        for since, known in reversed(self._visits):
            if not evidence.size:
                break
            within = evidence[TIME] >= since
            ours, evidence = select(evidence, within), select(evidence, ~within)
            present = ours if present is None else present
            if ours.size:
                known.add(name, ours, new_objects)
        return NO_LIVE_EVIDENCE if present is None else present

    def neighbours(self, name: str) -> list[Ledger]:
        """A class's ledgers in other conditions, the least of whose ranges holds in the present ones."""
        return [each.ledgers[name] for each in self._neighbours.get(name, ())]

    def restart_clock(self, stamp: float) -> None:
        """The sensor's clock goes on from `stamp`."""
        self._visits = deque([(-math.inf, self.current)], maxlen=VISITS_KEPT)
        for known in self._known([]):
            for ledger in known.ledgers.values():
                ledger.restart_clock(stamp)

    def measured(self, since: float) -> list[Condition]:
        """What this drive alone has measured, of the objects that have had a sample at this steady time or later."""
        found = []
        for known in self._known([]):
            classes = {}
            for name, ledger in known.ledgers.items():
                evidence = ledger.live.measured(since)
                if evidence.size:
                    classes[name] = Stored(evidence)
            found.append(Condition(known.image() if self._has_images else None, classes))
        return found

    def _around(self, present: np.ndarray) -> list[Neighbours]:
        """Each other condition that is like these or has thicker air, and each pair that these lie between."""
        own = self.current
        others = [(each, each.centre) for each in self._known([])[1:] if each.centre is not None]
        falls_short = own.is_new or any(ledger.thinning.is_noticeable for ledger in own.ledgers.values())
        alike = [
            (each,)
            for each, centre in others
            if (falls_short or each.objects > OUTWEIGHS * own.objects) and covered_by(present, centre, each.cues)
        ]
        pairs = [
            (one, other)
            for (one, start), (other, end) in itertools.combinations(others, 2)
            if between(present, start, end, one.cues.shared_with(other.cues))
        ]
        return [*alike, *pairs]

    def _best(self, choices: Sequence[Neighbours], clarity: Clarity) -> dict[str, Neighbours]:
        """By class, those that give the longest range."""
        shares = {each: _thinning(each, clarity).share for each in choices}

        def best(name: str) -> Neighbours:
            return max(choices, key=lambda each: shares[each] * min(known.ledgers[name].usual_range for known in each))

        return {name: best(name) for name in self.current.ledgers} if choices else {}

    def _known(self, also: Sequence[KnownCondition]) -> list[KnownCondition]:
        """The present condition, and then those with evidence, the best known first."""
        others = (each for each in dict.fromkeys([*self._entries, *also]) if each.objects and each is not self.current)
        return [self.current, *sorted(others, key=lambda each: -each.objects)]


def _thinning(neighbours: Neighbours, present: Clarity) -> Thinning:
    """Between two conditions the lower range holds as it is, and beyond them as the poorer one's would."""
    return max((present.thinning(each.clarity) for each in neighbours), key=lambda each: each.share)
