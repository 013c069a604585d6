"""From two runs to everything that `pcd compare` says of them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pcd_ros.envelope.types import TOP_RULE
from pcd_ros.errors import InputError
from pcd_ros.metric import evaluate
from pcd_ros.settings import Rule, Settings
from pcd_ros.tools.compare import verdict
from pcd_ros.tools.compare.changes import WHOLE, Changes, changes
from pcd_ros.tools.compare.ghosts import GhostChanges, ghost_changes
from pcd_ros.tools.compare.pairing import Pairs, pair
from pcd_ros.tools.compare.runs import Run, same_input, shared_ghosts, shared_km, shared_part
from pcd_ros.tools.report.parts import DISTANCES, band_name, by_size
from pcd_ros.tools.report.risk import Figures, risk_of_class, speed_for, tracker_of

SAME_DRIVE = 0.5  # of the smaller run's samples have a partner; in two different drives a few have one by chance
WORST_OBJECTS = 10
NOTABLE_LOSS = 0.01  # of an object's mean quality


@dataclass(frozen=True)
class WorstObject:
    """An object that lost quality, and the frame in which it lost most."""

    baseline_track: int | None  # None where that run never scored it
    candidate_track: int | None
    samples: int
    near: float  # m
    far: float
    baseline_quality: float  # the mean over its samples
    candidate_quality: float
    time: float  # s, the image's stamp
    camera: str


@dataclass(frozen=True)
class ClassChanges:
    """One class in both runs."""

    pairs: Pairs
    rules: Mapping[str, Rule]
    verdict: verdict.Verdict
    whole: Changes
    by_distance: dict[str, Changes]
    by_size: dict[str, Changes]
    worst: list[WorstObject]
    encounters: dict[str, Figures]  # by run; empty if the samples have no times


@dataclass(frozen=True)
class Compared:
    """The two runs' names, and each class that either scored."""

    baseline: str
    candidate: str
    classes: dict[str, ClassChanges]
    notes: list[str]
    ghosts: GhostChanges | None
    settings: Settings

    @property
    def worse(self) -> list[str]:
        """The classes that are significantly worse."""
        return [name for name, each in self.classes.items() if each.verdict.outcome == verdict.WORSE]

    @property
    def has_more_ghosts(self) -> bool:
        """Whether the candidate has significantly more."""
        return self.ghosts is not None and self.ghosts.verdict.outcome == verdict.WORSE


def compare_runs(baseline: Run, candidate: Run, settings: Settings, tolerance: float) -> Compared:
    """Pair, measure and judge. Two different drives are bad input."""
    before, after, notes = shared_part(baseline, candidate)
    pairs = pair(before, after)
    fewer = min(np.count_nonzero(pairs.baseline_track >= 0), np.count_nonzero(pairs.candidate_track >= 0))
    paired = np.count_nonzero(pairs.in_both)
    if not len(pairs) and not (len(baseline.samples) or len(candidate.samples)):
        raise InputError(f"neither {baseline.path} nor {candidate.path} has any samples")
    if not len(pairs) or (paired < max(SAME_DRIVE * fewer, 1) and not same_input(baseline, candidate)):
        raise InputError(
            f"{baseline.path} and {candidate.path} are not runs of the same drive: only {paired:,} of their "
            f"{len(baseline.samples):,} and {len(candidate.samples):,} samples agree in time and place. "
            "`pcd evaluate` sets different drives side by side"
        )
    for run, other, absent in (
        (baseline, candidate, pairs.candidate_track),
        (candidate, baseline, pairs.baseline_track),
    ):
        if count := np.count_nonzero(absent < 0):
            notes.append(f"{count:,} samples are only in {run.path}, and count as misses of {other.path}")
    names = np.unique(pairs.baseline.class_name).tolist()
    by_class = {name: pairs.of_class(name) for name in sorted(names, key="vehicle".__ne__)}
    judged = sum(len(np.unique(each.baseline.track)) >= verdict.FEWEST_OBJECTS for each in by_class.values())
    classes = {}
    for name, each in by_class.items():
        rules = settings.rules_of(settings.class_of(name) or name)
        risks = _risks(each, rules[TOP_RULE], settings, shared_km(baseline, candidate))
        classes[name] = _of_class(each, rules, judged, tolerance, risks)
    ghosts = shared_ghosts(baseline, candidate)
    if (baseline.ghosts is None) != (candidate.ghosts is None):
        lacking = baseline if baseline.ghosts is None else candidate
        notes.append(f"ghosts are not compared: {lacking.path} is a table, or a replay by an earlier release")
    changed = ghost_changes(*ghosts, tracker_of(settings)) if ghosts else None
    return Compared(str(baseline.path), str(candidate.path), classes, notes, changed, settings)


def _risks(pairs: Pairs, rule: Rule, settings: Settings, km: float | None) -> dict[str, Figures]:
    """Both runs are held to one speed: that which the baseline's range of this class allows, unless one is stated."""
    before = pairs.baseline
    assured_range = evaluate(before.distance, before.quality, before.track).assured_range(
        rule.quality, rule.probability
    )
    speed, runs = speed_for(assured_range, settings), {"baseline": before, "candidate": pairs.candidate}
    return {run: of for run, rows in runs.items() if (of := risk_of_class(rows, rule.quality, speed, settings, km))}


def _of_class(
    pairs: Pairs, rules: Mapping[str, Rule], judged_classes: int, tolerance: float, risks: dict[str, Figures]
) -> ClassChanges:
    distance = pairs.baseline.distance
    bands = [(near, far) for near, far in pairwise(DISTANCES) if ((near <= distance) & (distance < far)).any()]
    whole, *in_bands = changes(pairs, rules, [WHOLE, *bands])
    return ClassChanges(
        pairs=pairs,
        rules=rules,
        verdict=verdict.judge(pairs, whole, rules["braking"], judged_classes, tolerance),
        whole=whole,
        by_distance={band_name(*band): each for band, each in zip(bands, in_bands, strict=True)},
        by_size={
            name: whole if rows.all() else changes(pairs[rows], rules, [WHOLE])[0]
            for name, rows in by_size(pairs.baseline).items()
        },
        worst=_worst(pairs),
        encounters=risks,
    )


def _worst(pairs: Pairs) -> list[WorstObject]:
    track, loss = pairs.baseline.track, pairs.baseline.quality - pairs.candidate.quality
    frames = np.maximum(np.bincount(track), 1)
    mean = np.bincount(track, loss) / frames
    # One bad frame is often chance, so a short track counts for less.
    ranked = np.argsort(-mean * frames / (frames + 5), kind="stable")[:WORST_OBJECTS]
    return [_object(pairs[track == each]) for each in ranked if mean[each] >= NOTABLE_LOSS]


def _object(pairs: Pairs) -> WorstObject:
    before, after = pairs.baseline, pairs.candidate
    row = np.lexsort((before.distance, after.quality - before.quality))[0]
    first, second = (
        int(ids.max()) if ids.max() >= 0 else None for ids in (pairs.baseline_track, pairs.candidate_track)
    )
    span = float(before.distance.min()), float(before.distance.max())
    means = float(before.quality.mean()), float(after.quality.mean())
    return WorstObject(first, second, len(pairs), *span, *means, float(before.time[row]), str(before.camera[row]))
