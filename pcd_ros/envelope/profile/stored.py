"""A profile: evidence by camera, condition and class. Profiles add up."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from pcd_ros.envelope.clarity import Clarity, differ_in_air
from pcd_ros.envelope.conditions import CUES, Cues, departure, restored, stored
from pcd_ros.envelope.evidence.expectation import frequencies
from pcd_ros.envelope.evidence.fit import Fit, fit
from pcd_ros.envelope.evidence.places import without_earlier_visits
from pcd_ros.envelope.evidence.rows import NO_EVIDENCE, OBJECT, capped, select, starts_of, union
from pcd_ros.errors import InputError
from pcd_ros.sensors.types import ImageHealth
from pcd_ros.settings import Rule

MAX_CONDITIONS = 16  # of a camera; those with the most objects are kept
SAME_LENS = 0.95  # ratio of two fields of view; a new calibration of one lens stays above it


@dataclass(frozen=True, eq=False)
class Stored:
    """One class in one condition."""

    evidence: np.ndarray = field(default_factory=lambda: NO_EVIDENCE)  # in order, with the standing places
    _fits: dict[tuple[Rule, ...], Fit] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def starts(self) -> np.ndarray:
        """The first sample of each object."""
        return starts_of(self.evidence)

    @property
    def objects(self) -> int:
        """How many there are."""
        return len(self.starts)

    @cached_property
    def counts(self) -> np.ndarray:
        """The frequencies that live samples are tested against."""
        return frequencies(self.evidence)

    def fit(self, rules: Sequence[Rule]) -> Fit:
        """What it says under these rules. All that a drive needs of it is then ready."""
        if (key := tuple(rules)) not in self._fits:
            self._fits[key], _ = fit(self.evidence, rules), self.counts
        return self._fits[key]

    def __add__(self, other: Stored) -> Stored:
        return Stored(capped(without_earlier_visits(union(self.evidence, other.evidence))))


@dataclass(frozen=True)
class Condition:
    """What was measured in one kind of light and weather."""

    image: Mapping[str, float] | None  # None for samples that came without images
    classes: Mapping[str, Stored]
    cues: Cues = CUES  # by which it is recognised

    @property
    def objects(self) -> int:
        """Of all classes."""
        return sum(each.objects for each in self.classes.values())


@dataclass(frozen=True)
class Identity:
    """What evidence holds for. That of a sample table names no detector and no camera."""

    detector: str = ""
    camera: str = ""  # its frame and image size; in a log without images, its CameraInfo topic
    field_of_view: float = 0.0  # degrees from side to side, which tells lenses apart; 0 if unknown
    topic: str = ""  # which tells the cameras of a table apart

    @classmethod
    def of(cls, health: ImageHealth) -> Identity:
        """Of the camera that took a frame."""
        return cls(health.detector, f"{health.frame_id} {health.width}x{health.height}".strip(), 0.0, health.camera)

    def same_camera(self, other: Identity) -> bool:
        """Whether both name one camera behind one lens, under whatever detector."""
        narrow, wide = sorted([self.field_of_view, other.field_of_view])
        named_alike = self.camera == other.camera and (bool(self.camera) or self.topic == other.topic)
        return named_alike and not 0 < narrow < SAME_LENS * wide

    def mismatch(self, running: Identity) -> str:
        """Why evidence with this identity does not hold for a running camera; empty if it does."""
        if not self.camera:
            return "was made from samples alone, so it names no detector or camera"
        if self.detector != running.detector:
            return f"is for the detector {self.detector!r}, not {running.detector!r}"
        if self.camera != running.camera:
            return f"is for the camera {self.camera!r}, not {running.camera!r}"
        if not self.same_camera(running):
            return f"is for a field of view of {self.field_of_view:g}°, not {running.field_of_view:g}°"
        return ""

    def describe(self) -> str:
        """In a few words."""
        if self.camera and self.camera == self.detector:
            return f"the 3D detector {self.detector!r}"
        if self.camera:
            return f"the camera {self.camera!r} with the detector {self.detector!r}"
        return "replays of sample tables only" + (f" (camera {self.topic})" if self.topic else "")


@dataclass(frozen=True)
class Profile:
    """Each camera's conditions."""

    cameras: Mapping[Identity, Sequence[Condition]] = field(default_factory=dict)
    drives: Mapping[float, str] = field(default_factory=dict)  # the name of each that it has taken in, by its number
    left_out: Mapping[str, Sequence[int]] = field(default_factory=dict)  # the keys of objects, by what was named

    @property
    def empty(self) -> bool:
        """Whether it has no object at all."""
        return not any(condition.objects for conditions in self.cameras.values() for condition in conditions)

    def describe(self) -> str:
        """What it holds for."""
        return "; ".join(identity.describe() for identity in self.cameras)

    def classes(self) -> Iterator[tuple[str, Stored]]:
        """Each class of each condition of each camera."""
        for conditions in self.cameras.values():
            for condition in conditions:
                yield from condition.classes.items()

    def with_evidence(self, changed: Callable[[np.ndarray], np.ndarray]) -> Profile:
        """The same, with what a function makes of the evidence of each class."""
        cameras = {
            identity: [
                replace(
                    condition,
                    classes={name: Stored(changed(each.evidence)) for name, each in condition.classes.items()},
                )
                for condition in conditions
            ]
            for identity, conditions in self.cameras.items()
        }
        return replace(self, cameras=cameras)


def pool(profiles: Iterable[Profile]) -> Profile:
    """All objects of all profiles. An object that is in several counts once, and none that any has left out."""
    profiles = list(profiles)
    cameras: dict[Identity, list[Condition]] = {}
    left_out = {name: keys for profile in profiles for name, keys in profile.left_out.items()}
    unwanted = [key for keys in left_out.values() for key in keys]
    for profile in profiles:
        wanted = (
            profile.with_evidence(lambda each: select(each, ~np.isin(each[OBJECT], unwanted))) if unwanted else profile
        )
        for identity, conditions in wanted.cameras.items():
            if not any(condition.objects for condition in conditions):
                continue
            twin = next((known for known in cameras if known.same_camera(identity)), identity)
            if twin.detector != identity.detector:
                raise InputError(
                    f"the camera {twin.camera!r} has evidence of two detectors, which cannot be pooled: "
                    f"{twin.detector!r} and {identity.detector!r}"
                )
            merged = _merged([*cameras.pop(twin, ()), *conditions])
            cameras[replace(twin, field_of_view=twin.field_of_view or identity.field_of_view)] = merged
    return Profile(cameras, dict(sorted(pair for profile in profiles for pair in profile.drives.items())), left_out)


def grown(profile: Profile, later: Profile) -> Profile:
    """Both together. What another detector did in a camera of the later one no longer holds."""
    kept = {
        known: conditions
        for known, conditions in profile.cameras.items()
        if not any(known.same_camera(ours) and known.detector != ours.detector for ours in later.cameras)
    }
    return pool([replace(profile, cameras=kept), later])


def _merged(conditions: Sequence[Condition]) -> list[Condition]:
    """One entry for the conditions that the image cannot tell apart. It stays where the one with most objects was."""
    kept: list[Condition] = []
    for new in sorted((each for each in conditions if each.objects), key=lambda each: -each.objects):
        gaps = [_gap(old, new) for old in kept]
        if min(gaps, default=1) >= 1:
            kept.append(new)
            continue
        twin = int(np.argmin(gaps))
        old = kept[twin]
        classes = {**old.classes, **new.classes}
        classes |= {name: old.classes[name] + new.classes[name] for name in old.classes if name in new.classes}
        better_described = max(old, new, key=lambda each: len(each.cues.names))
        kept[twin] = replace(better_described, classes=classes, image=_pooled_image(better_described, old, new))
    return kept[:MAX_CONDITIONS]


def _pooled_image(centre: Condition, one: Condition, other: Condition) -> Mapping[str, float] | None:
    """With the mean clarity of the objects of both."""
    if not (centre.image and one.image and other.image):
        return centre.image
    clarity = Clarity.of_evidence(one.image).mixed(one.objects, Clarity.of_evidence(other.image), other.objects)
    return stored(restored(centre.image)) | clarity.stored()


def _gap(one: Condition, other: Condition) -> float:
    if one.image is None or other.image is None:
        return float(one.image is not other.image)
    if differ_in_air(one.image, other.image):
        return 1.0
    return departure(restored(one.image), restored(other.image), one.cues.shared_with(other.cues))
