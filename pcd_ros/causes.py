"""Why a range is no longer: a cause and its facts. Every sentence about a limit is made here, and none is read."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, unique
from functools import cached_property
from typing import Any


@unique
class Cause(Enum):
    """Each with its sentence, which names the facts that it needs. `detail` is another stage's free text."""

    # The bound on the evidence
    TOO_FEW_OBJECTS = "too few objects so far ({objects} of at least {needed})"
    TOO_FEW_FARTHER = "too few objects have been met farther away"
    NOT_SHOWN = "the {objects} objects so far do not show that {probability:.0%} are detected"
    UNRELIABLE_FARTHER = "detection is less reliable farther away"
    UNRELIABLE_EVERYWHERE = "under {probability:.0%} are detected, even close by"
    BETWEEN_CONDITIONS = "the light or weather lies between two known ones"
    LIKE_CONDITIONS = "the range is that of similar or thicker air"
    THICKER_AIR = "the air is thicker than when the range was measured"
    LESS_LIGHT = "there is less light than when the range was measured"
    HELD = "held since a restart, until new objects show more"

    # Samples that cannot assure anything
    NO_MISSES = (
        "the table has no misses, so it seems to hold only what was detected; add the missed objects with quality 0"
    )
    NO_MISSES_YET = "the table has had no misses so far, and hits alone assure nothing"
    NO_INDEPENDENT_OBJECTS = "every object was scored only because the detector found it"

    # A part that fails by itself
    MISSES_BAND = (
        "the detector misses objects {low:.0f} to {high:.0f} m away ({objects} were found {share:.0%} of the time)"
    )
    MISSES_AHEAD = "the detector misses objects straight ahead ({objects} were found {share:.0%} of the time)"
    MISSES_ASIDE = "the detector misses objects {degrees}° to the {side} ({objects} were found {share:.0%} of the time)"
    MISSES_LOW = "the detector misses objects under {high:g} m tall ({objects} were found {share:.0%} of the time)"
    MISSES_MEDIUM = (
        "the detector misses objects {low:g} to {high:g} m tall ({objects} were found {share:.0%} of the time)"
    )
    MISSES_TALL = "the detector misses objects over {low:g} m tall ({objects} were found {share:.0%} of the time)"

    # A change in the samples
    CHANGE_IN_SAMPLES = "the detector began to miss significantly more than before"
    SUSPECTED_DROP = "the latest objects were detected less well"
    DROP = "detection has become worse"
    OTHER_CLASS_DROPPED = "this class may be affected too, since detection of the class {other} has become worse"

    # A change in the image
    DARKER = "it has become darker"
    BRIGHTER = "it has become brighter"
    VEILED = "fog, rain or glare veils the view"
    CLEARED = "the air has cleared"
    BLURRED = "the image is blurred, as by a wet or dirty lens"
    SHARPER = "the image has become sharper"
    SHARPER_OR_NOISIER = "the image has become sharper or noisier"
    NOISIER = "the image is noisy, as in poor light"
    LESS_NOISY = "the image has become less noisy"

    # Why a profile does not help
    PROFILE_REFUSED = "{detail}"
    PROFILE_LACKS_CLASS = "the profile has no {name}"
    PROFILE_LACKS_CONDITIONS = "the profile has no conditions like these"

    # What is known at this moment
    MISSED_OBSTACLE = "something in the path {distance:.0f} m away is not detected"
    UNPROVEN = "the detector has found nothing yet, and has missed what it should have found"
    VIEW_COVERED = "the camera's view is covered; clean the lens or the windscreen"
    REFERENCE_REACH = "the range sensors do not reach far enough to notice a miss beyond"
    NO_REFERENCE_FOR_CLASS = "the range sensors cannot see this class"
    UNASSURED = "no range can be assured: {detail}"
    PATH_LEAVES_VIEW = "the path leaves the view beyond"
    BEARING_UNSEEN = "no camera looks this way"
    COURSE_UNSEEN = "no camera looks in the direction of travel"
    WAITING = "waiting for {name}"

    # Faults
    INPUT_SILENT = "{name} silent for {seconds:.1f} s"
    INPUT_UNUSABLE = "{name}: {detail}"
    NO_REFERENCE = "no LiDAR, radar or other reference is in use"
    LIDAR_BLIND = "LiDAR blind: it has no returns in the camera's view, or none in the direction of travel"
    CAMERA_SILENT = "camera silent for {seconds:.1f} s, or the detector node that reads it"
    CAMERA_BLIND = "camera blind: the image shows nothing, as if the lens were covered"
    CAMERA_FROZEN = "camera frozen: the same image for {seconds:.1f} s"
    MISCALIBRATED = "camera miscalibrated: {detail}"

    def given(self, **facts: Hashable) -> Explanation:
        """This cause with its facts. There may be more of them than the sentence tells."""
        return Explanation(self, tuple(facts.items()))


@dataclass(frozen=True)
class Explanation:
    """A cause and its facts, with what else is worth telling."""

    cause: Cause
    facts: tuple[tuple[str, Hashable], ...] = ()
    class_name: str = ""  # where it is not clear which class is meant
    change: Cause | None = None  # what the image has just shown
    also: tuple[Explanation, ...] = ()  # further faults, or why the profile does not help

    def fact(self, name: str) -> Any:
        """None if this cause has no such fact."""
        return dict(self.facts).get(name)

    @cached_property
    def sentence(self) -> str:
        """As a driver is told of it."""
        clauses = [self.change.value] if self.change else []
        clauses.append(self.cause.value.format_map(dict(self.facts)))
        clauses += [each.sentence for each in self.also]
        text = "; ".join(clauses)
        return f"{self.class_name}: {text}" if self.class_name else text


def summarised(explanations: Iterable[Explanation]) -> dict[str, list[Explanation]]:
    """Those that differ only in their figures, under one sentence in which each figure is the span that it covered.

    So a sentence is true of all the time that it stands for, and not only of its first moment.
    """
    groups: dict[Hashable, list[Explanation]] = {}
    for each in dict.fromkeys(explanations):
        groups.setdefault(_without_figures(each), []).append(each)
    return {_spanning(members).sentence: members for members in groups.values()}


@dataclass(frozen=True)
class _Span:
    """Stands in a sentence for a figure that varied."""

    low: float
    high: float

    def __format__(self, form: str) -> str:
        return " to ".join(dict.fromkeys([format(self.low, form), format(self.high, form)]))


def _without_figures(explanation: Explanation) -> Hashable:
    names = tuple(value for name, value in explanation.facts if isinstance(value, str) and name != "detail")
    also = tuple(map(_without_figures, explanation.also))
    return explanation.cause, names, explanation.class_name, explanation.change, also


def _spanning(members: Sequence[Explanation]) -> Explanation:
    first, facts = members[0], []
    for name, value in first.facts:
        values = [each.fact(name) for each in members]
        if isinstance(value, int | float):
            value = _Span(min(values), max(values))
        elif name == "detail" and values[-1] != value:
            value = f"{value}, and later {values[-1]}"
        facts.append((name, value))
    also = zip(*(each.also for each in members), strict=True)
    return replace(first, facts=tuple(facts), also=tuple(map(_spanning, also)))
