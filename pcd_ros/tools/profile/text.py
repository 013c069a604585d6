"""A profile in words: its drives, each condition's ranges, and the objects behind what fails."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from pcd_ros.envelope.braking import Braking
from pcd_ros.envelope.evidence import rows
from pcd_ros.envelope.evidence.fit import Fit
from pcd_ros.envelope.evidence.recent import RECENT_OBJECTS, tested
from pcd_ros.envelope.evidence.rows import DISTANCE, DRIVE, HEIGHT, OBJECT, QUALITY, TIME
from pcd_ros.envelope.profile.drives import drive_id, object_id, time_in_words
from pcd_ros.envelope.profile.stored import Condition, Profile, Stored
from pcd_ros.envelope.types import TOP_RULE
from pcd_ros.metric.assessment import ordered
from pcd_ros.metric.bound import objects_needed
from pcd_ros.metric.parts import Failure
from pcd_ros.metric.stepwise import finished
from pcd_ros.scoring.types import QualityReport
from pcd_ros.settings import Settings
from pcd_ros.tools.report.risk import Figures, risk_note, risk_of_frames, risk_table
from pcd_ros.tools.report.text_table import TextTable, aligned, metres, printable

CLOSE_ENOUGH = 0.85  # share of the PCD beyond which more objects gain little
MOST_LISTED = 30  # objects of a failing part, the latest


def profile_text(profile: Profile, settings: Settings) -> Iterator[str]:
    """Its paragraphs."""
    if profile.drives:
        listed = [[drive_id(number), printable(name)] for number, name in profile.drives.items()]
        yield aligned(TextTable(["drive", "name"], listed, 2))
    if profile.left_out:
        yield printable(f"Left out: {'; '.join(profile.left_out)}.")
    for identity, conditions in profile.cameras.items():
        for number, condition in enumerate(conditions, 1):
            image = ", ".join(f"{name} {value:.2g}" for name, value in (condition.image or {}).items())
            titles = [f"For {identity.describe()}:"] if number == 1 else []
            titles.append(f"Condition {number} of {len(conditions)}: {image or 'measured without images'}")
            classes = [
                _Class(name, condition, settings) for name in dict.fromkeys([*settings.required(), *condition.classes])
            ]
            yield "\n".join([*map(printable, titles), *_ranges(classes, settings)])
            top = min(each.limit() for each in classes)
            binding = (each for each in classes if each.failure and each.failure.holds_to <= max(top, each.bound))
            yield from (each.behind(profile) for each in binding)
    if profile.empty:
        yield "There are no objects in it."


class _Class:
    """One class in one condition, as a vehicle would judge it."""

    def __init__(self, name: str, condition: Condition, settings: Settings) -> None:
        self.name, self.stored = name, condition.classes.get(name, Stored())
        self.titles, self.rules = zip(*settings.rules_of(name).items(), strict=True)
        self.top, self.is_required = self.titles.index(TOP_RULE), name in settings.required()
        self._is_waived = bool(settings.required_classes)
        self.fit: Fit = self.stored.fit(self.rules)
        latest, claims = (
            rows.latest(self.stored.evidence, RECENT_OBJECTS),
            [each.assured_range or each.pcd for each in self.fit.bounds],
        )
        recent = finished(tested(latest, self.rules, self.top, claims, self.fit.usual, anywhere=not self.is_required))
        self.bound = self.fit.bounds[self.top].assured_range if self.is_required else 0.0
        self.lapse = max(recent.lapse, self.fit.lapses[self.top])
        found = [(each, self.stored.evidence) for each in self.fit.failures[self.top]]
        found += [(each, latest) for each in recent.failures[self.top]]
        self.failure: Failure | None = None
        if found:
            self.failure, self._failing = min(found, key=lambda pair: pair[0].holds_to)

    def assured(self, rule: int) -> float:
        """The range under a rule."""
        ranges = [self.fit.result(each).assured_range for each in range(len(self.rules))]
        ranges[self.top] = min(ranges[self.top], self.failure.holds_to if self.failure else math.inf)
        return ordered(self.rules, ranges)[rule]

    def limit(self) -> float:
        """What it leaves the planner."""
        if self.is_required:
            return self.assured(self.top)
        return self.failure.holds_to if self.failure and not (self._is_waived and self.failure.holds_to) else math.inf

    def advice(self) -> str:
        """Which objects would help."""
        result, objects = self.fit.bounds[self.top], self.stored.objects
        if self.failure and self.failure.holds_to <= result.assured_range:
            return f"more objects would not help: {self.failure.explanation.sentence}"
        if (lacking := objects_needed(self.rules[self.top].probability) - objects) > 0:
            return f"at least {lacking} more objects are needed"
        if not result.pcd:
            return f"more objects would not help: {result.limited_by}"
        if result.assured_range < CLOSE_ENOUGH * result.pcd:
            # The gap between a bound and its estimate shrinks with the root of the number of objects.
            return f"about {3 * objects:,} more objects would halve the gap to the PCD"
        return "only more objects farther away would help" if result.limited_by_evidence else "more objects gain little"

    def risk(self, speed: float, settings: Settings) -> Figures:
        """Of its objects whose frames have times, at a speed limit."""
        frames = self.stored.evidence[:, np.isfinite(self.stored.evidence[TIME])]
        good = frames[QUALITY] > self.rules[self.top].quality
        return risk_of_frames(frames[OBJECT], frames[TIME], frames[DISTANCE], good, speed, settings)

    def behind(self, profile: Profile) -> str:
        """The objects of its failing part that are under the rule."""
        assert self.failure
        each_object = np.split(self._failing, rows.starts_of(self._failing)[1:], axis=1)
        listed = [self._row(each_object[number], profile) for number in self.failure.missed[-MOST_LISTED:]]
        title = f"{self.name}: {self.failure.explanation.sentence}."
        if (count := len(self.failure.missed)) > MOST_LISTED:
            title += f" The latest {MOST_LISTED} of the {count} that fell short:"
        table = TextTable(["object", "drive", "name", "time", "from (m)", "to (m)", "height (m)", "good"], listed, 4)
        hint = "If these are no fault of the detector, name objects or drives with --leave-out, and save with --out."
        return "\n".join([printable(title), aligned(table), hint])

    def _row(self, frames: np.ndarray, profile: Profile) -> list[str]:
        first, distance = frames[:, 0].tolist(), frames[DISTANCE]
        names = [object_id(first[OBJECT]), drive_id(first[DRIVE]), printable(profile.drives.get(first[DRIVE], ""))]
        when = time_in_words(first[TIME]) if math.isfinite(first[TIME]) else ""
        good = np.mean(frames[QUALITY] > self.rules[self.top].quality)
        height = f"{first[HEIGHT]:.1f}" if first[HEIGHT] else ""
        return [*names, when, f"{distance.max():.0f}", f"{distance.min():.0f}", height, f"{good:.0%}"]


def _ranges(classes: list[_Class], settings: Settings) -> Iterator[str]:
    """A table of the ranges, what the planner would get, and which objects would help."""
    braking = Braking.of(settings, QualityReport(0.0), max(each.lapse for each in classes if each.is_required))
    table = []
    for each in classes:
        for rule, (title, bound) in enumerate(zip(each.titles, each.fit.bounds, strict=True)):
            pcd, assured = metres(bound.pcd, bound.limited_by_evidence and bound.pcd > 0), each.assured(rule)
            table.append(
                [
                    each.name,
                    title,
                    f"{each.stored.objects:,}",
                    pcd,
                    metres(assured),
                    f"{braking.max_speed(assured):.1f}",
                ]
            )
    yield aligned(TextTable(["class", "rule", "objects", "PCD (m)", "assured (m)", "speed (m/s)"], table, 2))
    limiting = min(classes, key=_Class.limit)
    top = limiting.limit()
    yield printable(f"The planner gets {top:.1f} m and {braking.max_speed(top):.1f} m/s ({limiting.name}).")
    yield from (printable(f"{each.name}: {each.advice()}.") for each in classes)
    speed = settings.risk.speed_limit or braking.max_speed(top)
    if risks := [([each.name], of) for each in classes if (of := each.risk(speed, settings))["judged"]]:
        yield from (aligned(risk_table(["class"], risks, settings)), risk_note(settings))
        yield "A profile keeps only some of each object's frames, so a replay's figures are more exact."
