"""Which part of a stored profile may stand in for live evidence now."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pcd_ros.envelope.conditions import departure
from pcd_ros.envelope.model import ClassModel
from pcd_ros.envelope.profile import Condition, Profile, StoredClass, load_profile
from pcd_ros.settings import Settings

SUPPORTED = 0.9  # share of a stored range that live evidence must assure by itself to lift a doubt
NEW_MATCH = 0.85  # departure at which a condition begins to match, so that one at the edge does not flicker
SAME_LENS = 0.95  # ratio of two fields of view; a new calibration of one lens stays above it


class Prior:
    """A profile applies while the detector, the camera and the image conditions match and live evidence agrees."""

    def __init__(self, settings: Settings) -> None:
        self._path = settings.envelope.profile
        self.profile = load_profile(self._path) if self._path else Profile()
        self.refusal = ""  # why the profile is not for this detector or camera
        self.contradicted: dict[int, str] = {}  # by condition, the class that contradicted it
        # The classes that keep every condition off: mud on the lens, say, stays when the light changes.
        self.doubted: set[str] = set()
        self._active: int | None = None
        self._matching: int | None = None
        self._images = [each.image.conditions() if each.image else None for each in self.profile.conditions]
        self._ranges = [
            {name: _ranges(stored, settings, name) for name, stored in condition.classes.items()}
            for condition in self.profile.conditions
        ]

    def identify(self, running: Profile) -> None:
        """Compare the detector and the camera that the profile was made for with those that are running."""
        made = self.profile
        views = sorted([made.field_of_view, running.field_of_view])
        if not self._path:
            cause = ""
        elif not made.camera:
            cause = "was made from samples alone, so it names no detector or camera"
        elif made.detector != running.detector:
            cause = f"is for the detector {made.detector!r}, not {running.detector!r}"
        elif made.camera != running.camera:
            cause = f"is for the camera {made.camera!r}, not {running.camera!r}"
        elif 0 < views[0] < SAME_LENS * views[1]:
            cause = f"is for a field of view of {made.field_of_view:g}°, not {running.field_of_view:g}°"
        else:
            cause = ""
        self.refusal = cause and f"profile {self._path} {cause}"

    def match(self, present: np.ndarray | None, has_camera: bool) -> bool:
        """Choose the nearest stored condition; with no camera to ask, the poorest. True if that is another one."""
        before, self._matching = self._matching, None
        if not has_camera and self._ranges:
            lengths = [np.mean([ranges[1] for ranges in classes.values()] or np.inf) for classes in self._ranges]
            self._matching = int(np.argmin(lengths))
        elif present is not None and self._images and not self.refusal:
            departures = [np.inf if image is None else departure(present, image) for image in self._images]
            nearest = int(np.argmin(departures))
            self._matching = nearest if departures[nearest] < (1 if nearest == before else NEW_MATCH) else None
        return self._matching != before

    def review(self, models: Sequence[ClassModel]) -> None:
        """Hold the chosen condition against the live fits, and tell the models what to expect."""
        if self._matching is not None:
            for model in models:
                if (ranges := self._ranges[self._matching].get(model.name)) is None:
                    continue
                if model.refutes(ranges[1]):
                    self.contradict(model.name)
                elif (self.doubted or self.contradicted) and _supports(model.fit.assured, ranges[1]):
                    self.doubted.discard(model.name)
                    if self.contradicted.get(self._matching) == model.name:
                        del self.contradicted[self._matching]
        active = None if self.doubted or self._matching in self.contradicted else self._matching
        if active != self._active:
            self._active = active
            for model in models:
                stored = self.stored(model.name)
                model.expect(stored.counts() if stored else None)

    def contradict(self, name: str) -> None:
        """Note that the quality of a class has dropped, in conditions that still look like the stored ones."""
        if self._matching is not None:
            stored = self._ranges[self._matching]
            witness = name if name in stored else next(iter(stored), name)
            self.doubted.add(self.contradicted.setdefault(self._matching, witness))

    def stored(self, name: str) -> StoredClass | None:
        """What applies to a class now."""
        return None if self._active is None else self.profile.conditions[self._active].classes.get(name)

    def ranges(self, name: str) -> np.ndarray | None:
        """(2, R) the PCD and the assured range that apply to a class now."""
        return None if self._active is None else self._ranges[self._active].get(name)

    def absence(self, name: str) -> str:
        """Why nothing applies to a class; empty if there is no profile."""
        if not self._path or self.refusal:
            return self.refusal
        if self._matching is None:
            return "the profile has no conditions like these"
        if self._active is None:
            return "live evidence contradicted the profile"
        return f"the profile assures no range for {name}"

    def trusted(self) -> list[Condition]:
        """The stored conditions that a new profile may carry over."""
        conditions = () if self.refusal else self.profile.conditions
        return [condition for index, condition in enumerate(conditions) if index not in self.contradicted]


def _supports(assured: np.ndarray, claimed: np.ndarray) -> bool:
    """Whether live ranges bear out the claimed ones under every rule."""
    return bool(assured.any() and (assured >= SUPPORTED * claimed).all())


def _ranges(stored: StoredClass, settings: Settings, name: str) -> np.ndarray:
    results = [stored.under(rule) for rule in settings.rules_of(name).values()]
    return np.array([(result.pcd, result.assured_range) if result else (0.0, 0.0) for result in results]).T
