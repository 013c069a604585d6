"""Profiles of format 1, which are converted as they are loaded. No other module but the reader knows of them.

They hold each class's ranges and frequencies, without the objects. Objects with those frequencies are made up here.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt

from pcd_ros.causes import Cause
from pcd_ros.envelope.conditions import CUES, Cue, Cues
from pcd_ros.envelope.evidence.fit import fit
from pcd_ros.envelope.evidence.rows import DISTANCE, NO_EVIDENCE, QUALITY, TIME, capped, key_of, undated, union
from pcd_ros.metric.bound import objects_needed
from pcd_ros.settings import Rule
from pcd_ros.settings.group import Group

BANDS, FARTHEST = 64, 300.0  # the bands of distance end at FARTHEST metres times the square of their share
GRADES = np.array([0.0, 0.055, 0.205, 0.355, 0.505, 0.655, 0.805])  # the least quality of each that format 2 can hold
# These follow the scenery, so nothing else is matched by them. Each counted by itself.
OLD_CUES = Cues(
    {
        "brightness": Cue(0.01, 2.0, -1, Cause.DARKER, Cause.BRIGHTER),
        "contrast": Cue(0.001, 1.85, -1, Cause.VEILED, Cause.CLEARED),
        "sharpness": Cue(0.01, 1.5, 0, Cause.BLURRED, Cause.SHARPER_OR_NOISIER),
    },
    norm=math.inf,
)


class StoredRange(Rule):
    """What was measured under one rule."""

    pcd: NonNegativeFloat
    assured_range: NonNegativeFloat
    refuted_at: NonNegativeFloat | None


class Summary(Group):
    """One class in one condition. A file of format 2 may carry one beside its objects."""

    objects: NonNegativeInt
    samples: NonNegativeInt
    near: NonNegativeFloat
    far: NonNegativeFloat
    rules: dict[str, StoredRange]
    frequencies: dict[
        Annotated[int, Field(ge=0, lt=BANDS)],
        Annotated[list[NonNegativeFloat], Field(min_length=len(GRADES), max_length=len(GRADES))],
    ]
    """Objects by band of distance and grade of quality."""

    def range_under(self, rule: Rule) -> float:
        """The longest among the stored rules that are at least as strict."""
        strict = [s for s in self.rules.values() if s.quality >= rule.quality and s.probability >= rule.probability]
        return max((stored.assured_range for stored in strict), default=0.0)


class Condition1(Group):
    """One condition in the file."""

    image: dict[str, NonNegativeFloat] | None
    classes: dict[str, Summary]


class File1(Group):
    """The whole file."""

    format: str
    version: int
    detector: str = ""
    camera: str = ""
    field_of_view: NonNegativeFloat = 0.0
    conditions: tuple[Condition1, ...] = ()


def cues_for(image: Mapping[str, float] | None) -> Cues:
    """Those by which a stored condition can be recognised."""
    return CUES if not image or image.keys() >= set(CUES.names) else OLD_CUES


def converted(summary: Summary, later: np.ndarray, rules_in_force: Sequence[Rule]) -> np.ndarray:
    """The summary as objects, together with those of `later` drives.

    Under no stored rule, and under none that is in force, do they assure more than the file did before.
    """
    rules = [*summary.rules.values(), *rules_in_force]
    allowed = _allowed(summary, later, rules)
    made_up = _objects_of(summary)
    while True:
        together = capped(union(later, made_up))
        found = fit(together, rules)
        excess = next((at for at, most in enumerate(allowed) if found.result(at).assured_range > most), None)
        if excess is None:
            return together
        if not _worsen(made_up, rules[excess].quality, allowed[excess]):
            return later


def _allowed(summary: Summary, later: np.ndarray, rules: Sequence[Rule]) -> list[float]:
    """By rule, the range that the file gave, but no more than the later objects show to be there."""
    own, allowed = fit(later, rules), []
    for rule, bound, failures in zip(rules, own.bounds, own.failures, strict=True):
        most = max(summary.range_under(rule), bound.assured_range)
        if own.objects >= objects_needed(rule.probability) and not bound.limited_by_evidence:
            most = min(most, bound.pcd)
        allowed.append(min([most, *(each.holds_to for each in failures)]))
    return allowed


def _objects_of(summary: Summary) -> np.ndarray:
    """The same objects are the poor ones at every distance, which is the case that assures least.

    Their keys come from the summary, so one that is in several files counts once.
    """
    name = summary.model_dump_json()
    keys = np.array([key_of(f"{name} {number}") for number in range(summary.objects)], float)
    columns = [NO_EVIDENCE[:TIME]]
    for band, by_grade in sorted(summary.frequencies.items()):
        if not (count := min(round(sum(by_grade)), len(keys))):
            continue
        rank = (np.arange(count) + 0.5) / count
        quality = GRADES[np.cumsum(by_grade).searchsorted(rank * sum(by_grade))]
        for place in (band + 0.25, band + 0.75):  # a band is two cells of the bound
            distance = round(min(max(FARTHEST * (place / BANDS) ** 2, summary.near), summary.far), 2)
            unknown = np.full(count, np.nan), np.zeros(count)  # bearing and height
            columns.append(
                np.array([keys[(rank * len(keys)).astype(int)], np.full(count, distance), quality, *unknown])
            )
    return undated(np.concatenate(columns, axis=1))


def _worsen(made_up: np.ndarray, quality: float, beyond: float) -> bool:
    """Have the poorest good frame at each distance beyond fail the quality. False if none is left."""
    good = (made_up[DISTANCE] > beyond) & (made_up[QUALITY] > quality)
    for distance in np.unique(made_up[DISTANCE, good]):
        here = made_up[DISTANCE] == distance
        step = math.ceil(here.sum() / 100)  # a hundred steps at most, however many objects there are
        made_up[QUALITY, np.flatnonzero(good & here)[:step]] = GRADES[quality >= GRADES][-1]
    return bool(good.any())
