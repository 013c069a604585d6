"""The conditions that one detector knows, from a profile or from this drive, and which of them it is in."""

from __future__ import annotations

import itertools
import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from pcd_ros.causes import Cause
from pcd_ros.envelope.conditions import EXTINCTION, between, departure, difference, restored, stored
from pcd_ros.envelope.evidence.ledger import Ledger
from pcd_ros.envelope.evidence.rows import NO_LIVE_EVIDENCE, TIME, select
from pcd_ros.envelope.profile.stored import MAX_CONDITIONS, Condition, Stored
from pcd_ros.settings import Settings

SETTLING = 10.0  # s over which a new condition's centre is averaged. Then it is fixed, so that a slow change adds up.
CLEARLY_INSIDE = 0.7  # departure at which a better known condition takes over, so that an edge does not flicker
NEIGHBOURS_PERIOD = 1.0  # s between searches for the conditions that the present ones lie between
VISITS_KEPT = 32  # for samples that are scored in hindsight


class KnownCondition:
    """One condition, with a ledger for each class."""

    def __init__(self, settings: Settings, condition: Condition) -> None:
        self.centre = restored(condition.image) if condition.image else None
        self.cues = condition.cues
        self.ledgers = {
            name: Ledger(list(settings.rules_of(name).values()), condition.classes.get(name, Stored()))
            for name in settings.classes
        }
        self.objects = condition.objects  # roughly; it ranks entries
        self.seen: np.ndarray | None = None  # the mean of its first seconds in this drive
        self._is_new = condition.image is None
        self._frames, self._first_seen = 0, math.inf

    def note(self, present: np.ndarray, now: float) -> None:
        """Count a frame that is in this condition."""
        self._first_seen = min(self._first_seen, now)
        if now - self._first_seen < SETTLING:
            self._frames += 1
            self.seen = present if self.seen is None else self.seen + (present - self.seen) / self._frames
            self.centre = self.seen if self._is_new else self.centre

    def add(self, name: str, evidence: np.ndarray, new_objects: int) -> None:
        """Take samples of a class."""
        self.ledgers[name].add(evidence)
        self.objects = max(self.objects + new_objects, 1)

    def departure(self, present: np.ndarray) -> float:
        """How far conditions are from these; they match under 1."""
        return math.inf if self.centre is None else departure(present, self.centre, self.cues)

    def poorness(self) -> float:
        """Ranks conditions by their mean range, the lowest first."""
        known = [ledger for ledger in self.ledgers.values() if ledger.stored.objects]
        ranges = [ledger.result(rule).assured_range for ledger in known for rule in range(len(ledger.rules))]
        return float(np.mean(ranges)) if ranges else math.inf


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
        self._neighbours: tuple[KnownCondition, ...] = ()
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
        self.current.note(present, now)
        if self.current is not left or now >= self._searched_at + NEIGHBOURS_PERIOD:
            self._neighbours, self._searched_at = self._around(present), now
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
        """A class's ledgers in the two conditions that the present ones lie between, if there are such."""
        return [each.ledgers[name] for each in self._neighbours]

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
            is_complete = known.centre is not None and np.isfinite(known.centre[:EXTINCTION]).all()
            centre = known.centre if is_complete else known.seen
            found.append(Condition(stored(centre) if self._has_images and centre is not None else None, classes))
        return found

    def _around(self, present: np.ndarray) -> tuple[KnownCondition, ...]:
        """The best known pair of other conditions that these lie between."""
        others = [(each, each.centre) for each in self._known([])[1:] if each.centre is not None]
        pairs = [
            (one, other)
            for (one, start), (other, end) in itertools.combinations(others, 2)
            if between(present, start, end, one.cues.shared_with(other.cues))
        ]
        return max(pairs, key=lambda pair: min(each.objects for each in pair), default=())

    def _known(self, also: Sequence[KnownCondition]) -> list[KnownCondition]:
        """The present condition, and then those with evidence, the best known first."""
        others = (each for each in dict.fromkeys([*self._entries, *also]) if each.objects and each is not self.current)
        return [self.current, *sorted(others, key=lambda each: -each.objects)]
