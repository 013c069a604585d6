"""Each part of each class, and whether it fails, as the `blind_spots` of summary.json. The test is the envelope's."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np
from scipy.special import betainc

from pcd_ros.metric import evaluate
from pcd_ros.metric.assessment import parts_of
from pcd_ros.metric.evaluation import numbered
from pcd_ros.metric.failing import Parts
from pcd_ros.metric.parts import Failure, Part, rows_by_part
from pcd_ros.outputs.history import History
from pcd_ros.samples import Samples
from pcd_ros.settings import Rule, Settings
from pcd_ros.tools.report.parts import band_name, bearings_name

CELL = 10.0  # m of distance within which objects are expected to be found equally well

Entry = tuple[dict[str, Any], Failure | None]


def find_blind_spots(
    samples: Samples, regimes: Mapping[str, np.ndarray], limiting: Mapping[str, list[Failure]], settings: Settings
) -> list[dict[str, Any]]:
    """Those that fail come first, by the range that they leave.

    `regimes` has the rows of each by name, and `limiting` each class's failures that limited a range during the drive.
    """
    found: list[Entry] = []
    for name in settings.classes:
        rows = samples.class_name == name
        of_class = _OfClass(samples[rows], settings.rules_of(name)["braking"])
        cameras = {camera: samples.camera[rows] == camera for camera in np.unique(samples.camera[rows]).tolist()}
        entries = chain(
            of_class.parts(limiting.get(name, [])),
            of_class.groups("camera", cameras),
            of_class.groups("conditions", {title: each[rows] for title, each in regimes.items()}),
        )
        found += [({"class": name} | entry, failure) for entry, failure in entries]
    return [entry | _verdict(failure) for entry, failure in sorted(found, key=lambda pair: _gravity(pair[1]))]


def limiting_failures(history: History) -> dict[str, list[Failure]]:
    """By class, the failing parts that the envelope named. It also weighs a profile, and the latest objects alone."""
    named = [(each.class_name, each) for each in dict.fromkeys(history.explanation)]
    sectors = (sector for _, around in history.coverage for sector in around)
    named += dict.fromkeys((each.class_name, each.explanation) for each in sectors if each.explanation)
    found: dict[str, list[Failure]] = {}
    for class_name, explanation in named:
        if failure := explanation.fact("failure"):
            found.setdefault(class_name, []).append(failure)
    return found


class _OfClass:
    """Any number of samples of one class, under its braking rule."""

    def __init__(self, samples: Samples, rule: Rule) -> None:
        self._samples, self._rule = samples, rule
        self._failures: tuple[Failure, ...] = ()
        if len(samples):
            bound = evaluate(samples.distance, samples.quality, samples.track).assured_range(*self._thresholds)
            parts = _parts(samples)
            self._tested_to = parts.tested_to(rule.quality, bound)
            self._failures = parts.failures_to(*self._thresholds, self._tested_to)
            self._expected = _expected(samples, rule)

    @property
    def _thresholds(self) -> tuple[float, float]:
        return self._rule.quality, self._rule.probability

    def parts(self, limiting: list[Failure]) -> Iterator[Entry]:
        """Each sector and size that has samples or fails, and the band of distance that fails first."""
        samples = self._samples
        failing: dict[Part, Failure] = {}
        for failure in sorted([*self._failures, *limiting], key=_gravity):
            if failure.part.kind != "distance" or not any(part.kind == "distance" for part in failing):
                failing.setdefault(failure.part, failure)
        rows_of = rows_by_part(samples.bearing, samples.height)
        for part in sorted({*rows_of, *failing}, key=lambda each: -each.low if each.bearings else each.low):
            rows = rows_of.get(part, np.zeros(0, int))
            if part.kind == "distance":
                rows = np.flatnonzero((samples.distance >= part.low) & (samples.distance <= part.high))
            names = {"by": part.kind, "part": _name(part), "bearings": part.bearings}
            yield names | self._figures(rows), failing.get(part)

    def groups(self, by: str, groups: Mapping[str, np.ndarray]) -> Iterator[Entry]:
        """Each is tested as a whole, and only as far as the class is, so that far objects alone do not condemn it."""
        for name, rows in groups.items():
            if rows.any() and not rows.all():
                failures = _parts(self._samples[rows]).failures_to(*self._thresholds, self._tested_to)
                failure = next((each for each in failures if each.part.kind == "distance"), None)
                names = {"by": by, "part": name, "bearings": None}
                yield names | self._figures(np.flatnonzero(rows)), failure

    def _figures(self, rows: np.ndarray) -> dict[str, Any]:
        """They describe a part beside its class at the same distances, and decide nothing."""
        if not len(rows):
            unknown = dict.fromkeys(("good_share", "expected_share", "chance"))
            return {"objects": 0, "pcd": 0.0, "limited_by_evidence": False, **unknown}
        distance, quality = self._samples.distance[rows], self._samples.quality[rows]
        _, track, frames = np.unique(self._samples.track[rows], return_inverse=True, return_counts=True)
        good = float(np.average(quality > self._rule.quality, weights=1 / frames[track]))
        usual = float(np.average(self._expected[rows], weights=1 / frames[track]))
        objects, evaluation = len(frames), evaluate(distance, quality, track)
        return {
            "objects": objects,
            "pcd": round(evaluation.pcd(*self._thresholds), 2),
            "limited_by_evidence": evaluation.limited_by_evidence(*self._thresholds),
            "good_share": round(good, 3),
            "expected_share": round(usual, 3),
            # The binomial tail, as if each object were found or missed outright.
            "chance": float(betainc(objects * (1 - good), objects * good + 1, 1 - usual)) if good < usual else 1.0,
        }


def _parts(samples: Samples) -> Parts:
    return parts_of(samples, numbered(samples.track))


def _name(part: Part) -> str:
    if part.bearings:
        return bearings_name(*part.bearings)
    if part.kind == "size":
        return f"{band_name(part.low, part.high)} tall"
    return f"{band_name(round(part.low), round(part.high))} away"


def _gravity(failure: Failure | None) -> tuple[float, ...]:
    """The envelope's order: the shortest range, then the poorest share, and then the whole before its parts."""
    return (failure.holds_to, failure.share, failure.part.kind != "distance") if failure else (np.inf,)


def _verdict(failure: Failure | None) -> dict[str, Any]:
    if not failure:
        return {"worse": False, "failure": "", "holds_to": None}
    return {"worse": True, "failure": failure.explanation.sentence, "holds_to": round(failure.holds_to, 2)}


def _expected(samples: Samples, rule: Rule) -> np.ndarray:
    """(N,) the share of good frames that the class has at each sample's distance, with each object counted once."""
    cell, track = (samples.distance // CELL).astype(int), np.unique(samples.track, return_inverse=True)[1]
    _, visit, frames = np.unique(cell * len(samples) + track, return_inverse=True, return_counts=True)
    weight = 1 / frames[visit]
    return np.bincount(cell, weight * (samples.quality > rule.quality))[cell] / np.bincount(cell, weight)[cell]
