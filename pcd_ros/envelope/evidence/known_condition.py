"""One condition that a detector knows: where it lies, its evidence, and the air and light in which that was met."""

from __future__ import annotations

import math

import numpy as np

from pcd_ros.envelope.clarity import Clarity, Thinning
from pcd_ros.envelope.conditions import EXTINCTION, departure, restored, stored
from pcd_ros.envelope.evidence.ledger import Ledger
from pcd_ros.envelope.profile.stored import Condition, Stored
from pcd_ros.settings import Settings

SETTLING = 10.0  # s over which a new condition's centre is averaged. Then it is fixed, so that a slow change adds up.
OWN_RANGE_FROM = 10  # objects of this drive, from which on they may give a range whatever the profile holds


class KnownCondition:
    """One condition, with a ledger for each class."""

    def __init__(self, settings: Settings, condition: Condition) -> None:
        self.centre = restored(condition.image) if condition.image else None
        self.cues = condition.cues
        self.ledgers = {
            name: Ledger(list(settings.rules_of(name).values()), condition.classes.get(name, Stored()))
            for name in settings.classes
        }
        self.objects = self._stored_objects = condition.objects  # roughly; it ranks entries
        self.is_new = condition.image is None
        self.clarity = self._stored_clarity = Clarity.of_evidence(condition.image or {})  # that its ranges hold for
        self._seen, self._first_seen = _Mean(), math.inf  # its first seconds in this drive
        self._latest, self._of_samples = Clarity(), _Mean()

    def note(self, present: np.ndarray, clarity: Clarity, now: float) -> None:
        """Count a frame that is in this condition."""
        self._first_seen, self._latest = min(self._first_seen, now), clarity
        if now - self._first_seen < SETTLING:
            self._seen.add(present, 1)
            self.centre = self._seen.value if self.is_new else self.centre

    def add(self, name: str, evidence: np.ndarray, new_objects: int) -> None:
        """Take samples of a class."""
        self.ledgers[name].add(evidence)
        self.objects = max(self.objects + new_objects, 1)
        self._of_samples.add(np.array(self._latest), evidence.shape[1])
        today, objects = self._today(), self.objects - self._stored_objects
        self.clarity = self._stored_clarity.mixed(self._stored_objects, today, objects)
        if objects >= OWN_RANGE_FROM:
            self.clarity = self.clarity.clearest(today)

    def thin(self, thinning: Thinning) -> None:
        """Have its ledgers give what is left of their ranges."""
        for ledger in self.ledgers.values():
            ledger.thinning = thinning

    def departure(self, present: np.ndarray) -> float:
        """How far conditions are from these; they match under 1."""
        return math.inf if self.centre is None else departure(present, self.centre, self.cues)

    def poorness(self) -> float:
        """Ranks conditions by their mean range, the lowest first."""
        known = [ledger for ledger in self.ledgers.values() if ledger.stored.objects]
        ranges = [ledger.result(rule).assured_range for ledger in known for rule in range(len(ledger.rules))]
        return float(np.mean(ranges)) if ranges else math.inf

    def image(self) -> dict[str, float] | None:
        """What a profile keeps of it, beside this drive's evidence."""
        is_complete = self.centre is not None and np.isfinite(self.centre[:EXTINCTION]).all()
        centre = self.centre if is_complete else self._seen.value
        return None if centre is None else stored(centre) | self._today().stored()

    def _today(self) -> Clarity:
        return Clarity() if self._of_samples.value is None else Clarity(*self._of_samples.value.tolist())


class _Mean:
    """Of vectors. An entry that was NaN in most of them is NaN."""

    def __init__(self) -> None:
        self.value: np.ndarray | None = None
        self._sums = self._weights = np.zeros(1)
        self._weight = 0.0

    def add(self, vector: np.ndarray, weight: float) -> None:
        known = ~np.isnan(vector)
        self._sums, self._weights = self._sums + np.where(known, weight * vector, 0), self._weights + weight * known
        self._weight += weight
        self.value = self._sums / np.where(2 * self._weights >= self._weight, self._weights, np.nan)
