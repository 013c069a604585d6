"""One call from samples to every result of the metric."""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from pcd_ros.errors import InputError
from pcd_ros.metric.bound import assured_range
from pcd_ros.metric.calibrated import FEW_OBJECTS, Calibrated, tally_of
from pcd_ros.metric.published import Published
from pcd_ros.metric.tally import Tally

GRID = np.arange(1, 10) / 10  # the thresholds of the surface, on both axes
ESTIMATORS = ("calibrated", "published")
JACKKNIFE_GROUPS = 10
JACKKNIFE_SAMPLES = 50_000  # beyond this the spread is measured on a share of the objects and scaled
STUDENT = {5: 2.776, 6: 2.571, 7: 2.447, 8: 2.365, 9: 2.306, 10: 2.262}  # 97.5 % quantiles by number of groups


class Evaluation:
    """The metric of one class's samples. Distances are metres; no result is NaN."""

    def __init__(self, distance: np.ndarray, quality: np.ndarray, track: np.ndarray, estimator: str) -> None:
        """For samples sorted by distance whose tracks are numbered from 0; `evaluate` takes any."""
        self._distance, self._quality, self._track = distance, quality, track
        self._model = Published(distance, quality) if estimator == "published" else Calibrated(distance, quality, track)
        self.estimator = estimator
        self.samples = len(distance)
        self.objects = int(track.max()) + 1
        self.span = (float(distance[0]), float(distance[-1]))
        self.change_points: list[float] = self._model.curve.change_points.tolist()
        # Both (9, 9), [quality][probability]. `limited` marks a PCD that is cut short by the end of the data.
        self.surface, self.limited = self._model.pcd(GRID, GRID)
        self.apcd = float(min(self.surface.mean(), self.surface.max()))  # rounding must not lift it past the data

    def pcd(self, quality: float, probability: float) -> float:
        """The farthest distance up to which P(y > quality) > probability."""
        return self._rule(quality, probability)[0]

    def limited_by_evidence(self, quality: float, probability: float) -> bool:
        """Whether the rule still holds at the farthest sample, so that the true PCD may be longer."""
        return self._rule(quality, probability)[1]

    def assured_range(self, quality: float, probability: float) -> float:
        """A 95 % lower confidence bound on the PCD, counting objects; 0 with too few of them."""
        pcd = self.pcd(quality, probability)
        return assured_range(self._by_object, quality, probability, pcd)

    @cached_property
    def apcd_interval(self) -> tuple[float, float]:
        """A 95 % interval for aPCD by a jackknife over objects; with too few, from 0 to the farthest sample."""
        if self.objects < FEW_OBJECTS:
            return 0.0, self.span[1]
        groups = min(self.objects, JACKKNIFE_GROUPS)
        used = min(self.objects, max(self.objects * JACKKNIFE_SAMPLES // self.samples, 20 * groups))
        place = np.random.default_rng(0).permutation(self.objects)[self._track]
        among = np.flatnonzero(place < used)
        estimates = []
        for group in range(groups):
            rows = among[place[among] % groups != group]
            track = numbered(place[rows])
            estimates.append(Evaluation(self._distance[rows], self._quality[rows], track, self.estimator).apcd)
        margin = STUDENT[groups] * math.sqrt((groups - 1) * np.var(estimates) * used / self.objects)
        return max(self.apcd - margin, 0.0), min(self.apcd + margin, self.span[1])

    def mean(self, distance: ArrayLike) -> np.ndarray:
        """The spline of mean quality at (N,) distances; level beyond the data."""
        return np.clip(self._model.curve.spline(np.array(distance, np.float64, ndmin=1)), 0, 1)

    def sigma(self, distance: ArrayLike) -> np.ndarray:
        """The standard deviation of quality at (N,) distances, constant between change points."""
        return self._model.curve.sigma(np.array(distance, np.float64, ndmin=1))

    def probability(self, distance: ArrayLike, quality: float) -> np.ndarray:
        """The predicted P(y > quality) at (N,) distances; level beyond the data."""
        return self._model.probability(np.array(distance, np.float64, ndmin=1), quality)

    @cached_property
    def _by_object(self) -> Tally:
        return tally_of(self._distance, self._quality, self._track)

    def _rule(self, quality: float, probability: float) -> tuple[float, bool]:
        if not (0 <= quality <= 1 and 0 < probability < 1):
            raise InputError(f"a rule needs a quality and a probability between 0 and 1, not {quality}, {probability}")
        # With the laxer rules of the grid, so that the answer agrees with the surface.
        qualities, probabilities = (np.append(GRID[value > GRID], value) for value in (quality, probability))
        pcd, limited = self._model.pcd(qualities, probabilities)
        return float(pcd[-1, -1]), bool(limited[-1, -1])


def evaluate(
    distance: ArrayLike, quality: ArrayLike, track: ArrayLike | None = None, estimator: str = "calibrated"
) -> Evaluation:
    """The metric of samples in any order. Without `track` they are one object."""
    if estimator not in ESTIMATORS:
        raise InputError(f"unknown estimator {estimator!r}; choose {' or '.join(ESTIMATORS)}")
    distances, qualities = _column("distance", distance, math.inf), _column("quality", quality, 1.0)
    tracks = np.zeros(len(distances), np.intp) if track is None else np.asarray(track)
    for name, column in (("quality", qualities), ("track", tracks)):
        if column.shape != distances.shape:
            raise InputError(f"{name} has {column.size} values for {distances.size} distances")
    if not len(distances):
        raise InputError("there are no samples to evaluate")
    order = _by_distance(distances, qualities)
    return Evaluation(distances[order], qualities[order], numbered(tracks)[order], estimator)


def _column(name: str, values: ArrayLike, highest: float) -> np.ndarray:
    try:
        column = np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be numbers: {error}") from None
    if column.ndim != 1:
        raise InputError(f"{name} must be one value per sample, not an array of shape {column.shape}")
    valid = np.isfinite(column) & (column >= 0) & (column <= highest)
    if not valid.all():
        row = int(valid.argmin())
        allowed = "finite and not negative" if math.isinf(highest) else f"between 0 and {highest:g}"
        raise InputError(f"{name}[{row}] is {column[row]:g}; it must be {allowed}")
    return column


def numbered(track: np.ndarray) -> np.ndarray:
    """Track ids of any kind as 0, 1, 2 and so on."""
    if track.dtype.kind == "i" and track.min() >= 0 and track.max() < 4 * len(track):
        return (np.cumsum(np.bincount(track) > 0) - 1)[track]  # the usual ids need no sort
    return np.unique(track.astype(str) if track.dtype == object else track, return_inverse=True)[1]


def _by_distance(distance: np.ndarray, quality: np.ndarray) -> np.ndarray:
    """The rows from near to far, the same whatever order they came in."""
    order = distance.argsort()
    farther = np.diff(distance[order], prepend=-1.0) > 0
    if farther.all():
        return order
    # Ties go by a hash of the quality: by the quality itself they would form ramps that look like changes of variance.
    scrambled = (quality[order].view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32)
    return order[((farther.cumsum().astype(np.uint64) << np.uint64(32)) | scrambled).argsort()]
