"""Where the detector did worse than elsewhere, as the `blind_spots` of summary.json."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.special import betainc

from pcd_ros.metric import evaluate
from pcd_ros.samples import Samples
from pcd_ros.settings import Rule, Settings
from pcd_ros.tools.report.parts import bearings_name, by_size

SECTOR = math.radians(20)  # one of them is centred straight ahead
CELL = 10.0  # m of distance within which objects are expected to be found equally well
RISK = 0.05  # that a detector with no blind spot is said to have one, over all parts and classes


class _Part(NamedTuple):
    by: str  # bearing, size, camera or conditions
    name: str
    rows: np.ndarray
    bearings: tuple[float, float] | None = None  # rad, right and left


def find_blind_spots(samples: Samples, regimes: Mapping[str, np.ndarray], settings: Settings) -> list[dict[str, Any]]:
    """Every part of every class, those that are significantly worse first. `regimes` has the rows of each by name."""
    found: list[dict[str, Any]] = []
    for name in settings.classes:
        rows = samples.class_name == name
        if rows.any():
            of_class, rule = samples[rows], settings.rules_of(name)["braking"]
            expected = _expected(of_class, rule)
            for part in _parts(of_class, {title: each[rows] for title, each in regimes.items()}):
                found.append({"class": name} | _figures(part, of_class, expected[part.rows], rule))
    for each in found:
        each["worse"] = each["chance"] * len(found) <= RISK
    return sorted(found, key=lambda each: each["chance"] if each["worse"] else math.inf)


def _parts(samples: Samples, regimes: Mapping[str, np.ndarray]) -> Iterator[_Part]:
    """A way of dividing that leaves one part says nothing, but for the bearing, which is also drawn."""
    around = round(2 * math.pi / SECTOR)
    sector = (np.round(samples.bearing / SECTOR) + around // 2 - 1) % around - (around // 2 - 1)
    for at in np.unique(sector[~np.isnan(sector)])[::-1].tolist():
        bearings = (at - 0.5) * SECTOR, (at + 0.5) * SECTOR
        yield _Part("bearing", bearings_name(*bearings), sector == at, bearings)
    cameras = {name: samples.camera == name for name in np.unique(samples.camera).tolist()}
    for by, parts in (("size", by_size(samples)), ("camera", cameras), ("conditions", regimes)):
        yield from (_Part(by, name, rows) for name, rows in parts.items() if rows.any() and not rows.all())


def _expected(samples: Samples, rule: Rule) -> np.ndarray:
    """(N,) the share of good frames that the class has at each sample's distance, with each object counted once."""
    cell, track = (samples.distance // CELL).astype(int), np.unique(samples.track, return_inverse=True)[1]
    _, visit, frames = np.unique(cell * len(samples) + track, return_inverse=True, return_counts=True)
    weight = 1 / frames[visit]
    return np.bincount(cell, weight * (samples.quality > rule.quality))[cell] / np.bincount(cell, weight)[cell]


def _figures(part: _Part, samples: Samples, expected: np.ndarray, rule: Rule) -> dict[str, Any]:
    """A part is held against the whole class at the same distances, so that far objects alone do not condemn it."""
    distance, quality = samples.distance[part.rows], samples.quality[part.rows]
    _, track, frames = np.unique(samples.track[part.rows], return_inverse=True, return_counts=True)
    good, usual = (float(np.average(each, weights=1 / frames[track])) for each in (quality > rule.quality, expected))
    objects, evaluation = len(frames), evaluate(distance, quality, track)
    # The binomial tail, as if each object were found or missed outright, which is the most that chance can do.
    chance = float(betainc(objects * (1 - good), objects * good + 1, 1 - usual)) if good < usual else 1.0
    return {
        "by": part.by,
        "part": part.name,
        "bearings": part.bearings,
        "objects": objects,
        "pcd": round(evaluation.pcd(rule.quality, rule.probability), 2),
        "limited_by_evidence": evaluation.limited_by_evidence(rule.quality, rule.probability),
        "good_share": round(good, 3),
        "expected_share": round(usual, 3),
        "chance": chance,
    }
