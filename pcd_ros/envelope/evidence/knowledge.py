"""What is known of one detector: which evidence holds for it, where each sample belongs, and when a regime begins."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from pcd_ros.causes import Cause, Explanation
from pcd_ros.envelope.chores import Chores
from pcd_ros.envelope.evidence.change import SHARED
from pcd_ros.envelope.evidence.known_conditions import KnownConditions
from pcd_ros.envelope.evidence.model import ClassModel, Support
from pcd_ros.envelope.evidence.places import Trail
from pcd_ros.envelope.profile.stored import Condition, Identity
from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.settings import Settings

ONE_CHANGE = 2.0  # s within which what the samples and the image show, step by step, is one change


class Knowledge:
    """`clock` is the ageing clock and `now` is steady time."""

    def __init__(self, settings: Settings, identity: Identity, stored: Sequence[Condition], has_images: bool) -> None:
        """`stored` is what the profile has for this identity."""
        self._settings, self._identity = settings, identity
        self.regime, self.trail = 0, Trail()
        self.change: Cause | None = None  # what the image showed of the latest change; None if the samples showed it
        self.changed_at = -math.inf
        # By class and rule, the latest ranges before faults and other sudden limits; infinite until there is one.
        self.last = {name: [math.inf] * len(settings.rules) for name in settings.classes}
        self._begin(stored, has_images)

    def identify(self, running: Identity, stored: Sequence[Condition], has_images: bool) -> bool:
        """Note the detector and the sensor that are running. True if they are others, to which no evidence carries."""
        known, self._identity = self._identity, running
        if running == known:
            return False
        same = running.detector == known.detector and running.same_camera(known)
        if same and bool(stored) == self._has_profile:
            return False
        held = {model.name: model.held for model in self.models}
        self._begin(stored, has_images)
        self._forget_ranges()
        if not known.camera or same:
            self.hold(held)
        return True

    def hold(self, ranges: dict[str, list[float]]) -> None:
        """Have earlier evidence give no more than these ranges, until new objects bear them out."""
        for model in self.models:
            model.reset(ranges.get(model.name, model.held))

    def restart_clock(self, stamp: float) -> None:
        """The sensor's clock goes on from `stamp`."""
        self._conditions.restart_clock(stamp)

    def restart(self, distrust: bool) -> None:
        """The track ids begin anew."""
        self.hold({name: [0.0] * len(ranges) if distrust else ranges for name, ranges in self.last.items()})

    def follow(self, present: np.ndarray, stamp: float, now: float) -> None:
        """Take the conditions that the image shows."""
        before = self._conditions.current
        change = self._conditions.follow(present, stamp, now)
        if self._conditions.current is not before:
            for model in self.models:
                model.enter(stamp - ONE_CHANGE)
        if change:
            self._begin_regime(change, now)

    def add(self, samples: Samples, provisional: Samples, stamp: float, clock: float, now: float) -> None:
        """Take usable samples. Each goes to the conditions of its own frame."""
        current = self._conditions.current
        for model in self.models:
            count = model.recorder.count
            evidence = model.recorder.evidence(_of(model.name, samples), stamp, clock, now)
            pending = model.recorder.evidence(_of(model.name, provisional), stamp, clock, now)
            present = self._conditions.add(model.name, evidence, model.recorder.count - count)
            if model.add(current.ledgers[model.name], self._conditions.neighbours(model.name), present, pending):
                self._begin_regime(None, now)

    def refresh(self, chores: Chores, required: Sequence[str], clock: float, now: float) -> None:
        """Have the fits made that are due."""
        for model in self.models:
            ledger, neighbours = self._conditions.current.ledgers[model.name], self._conditions.neighbours(model.name)
            model.refresh(chores, ledger, neighbours, model.name in required, clock, now)

    def supports(self, clock: float) -> list[list[Support]]:
        """For each of `models`, by rule."""
        dropped, found = [model for model in self.models if model.change.level <= SHARED], []
        for model in self.models:
            ledger, neighbours = self._conditions.current.ledgers[model.name], self._conditions.neighbours(model.name)
            found.append(model.support(ledger, neighbours, [each for each in dropped if each is not model], clock))
        return found

    def absence(self, name: str) -> Explanation | None:
        """Why the profile adds nothing to a class; None if it does, or if there is none."""
        ledgers = self._conditions.current.ledgers
        if not self._has_profile or ledgers[name].stored.objects:
            return None
        if any(ledger.stored.objects for ledger in ledgers.values()):
            return Cause.PROFILE_LACKS_CLASS.given(name=name)
        return Cause.PROFILE_LACKS_CONDITIONS.given()

    def measured(self, since: float) -> list[Condition]:
        """What this drive alone has measured of the objects that have had a sample at this steady time or later."""
        return self._conditions.measured(since)

    def _begin(self, stored: Sequence[Condition], has_images: bool) -> None:
        self._has_profile = bool(stored)
        self.models = [ClassModel(name, self._settings, self.trail) for name in self._settings.classes]
        self._conditions = KnownConditions(self._settings, stored, has_images)

    def _begin_regime(self, change: Cause | None, now: float) -> None:
        self.regime += now - self.changed_at > ONE_CHANGE
        self.change, self.changed_at = change, now

    def _forget_ranges(self) -> None:
        self.last = {name: [math.inf] * len(ranges) for name, ranges in self.last.items()}


def _of(name: str, samples: Samples) -> Samples:
    if not len(samples):
        return samples
    rows = samples.class_name == name
    return samples if rows.all() else samples[rows] if rows.any() else NO_SAMPLES
