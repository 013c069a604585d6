"""The charts of quality over distance."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from pcd_ros.metric import GRID, Evaluation
from pcd_ros.samples import Samples
from pcd_ros.tools.report.charts import COLOURS, GREY, Axis, Chart, Plane, line_styles
from pcd_ros.tools.report.text_table import AT_LEAST

MOST_DOTS = 1_000  # more only darken the chart and swell the page
CURVE_POINTS = 150


def quality_over_distance(samples: Samples, evaluation: Evaluation, farthest: float = 0.0) -> Chart:
    """One class's samples, the spline, one standard deviation around it, and the variance change points."""
    plane, shown = _plane(max(evaluation.span[1], farthest)), _some(len(samples))
    dots = "samples" if len(shown) == len(samples) else f"{len(shown):,} of {len(samples):,} samples"
    distance = np.linspace(*evaluation.span, CURVE_POINTS)
    mean, sigma = evaluation.mean(distance), evaluation.sigma(distance)
    points = evaluation.change_points
    marks = [
        plane.dots(samples.distance[shown], samples.quality[shown], GREY, dots),
        plane.band(distance, mean - sigma, mean + sigma, COLOURS[0], "± 1 SD"),
        plane.line(distance, mean, COLOURS[0], "spline"),
        plane.line(np.repeat(points, 3), [0, 1, np.nan] * len(points), COLOURS[1], "change points", "dashed"),
    ]
    return plane.chart("Quality over distance", marks)


def splines(evaluations: Mapping[str, Evaluation]) -> Chart:
    """Several splines on one chart, by their names."""
    plane, marks = _plane(max(evaluation.span[1] for evaluation in evaluations.values())), []
    for (name, evaluation), (colour, dashes) in zip(evaluations.items(), line_styles(len(evaluations)), strict=True):
        distance = np.linspace(*evaluation.span, CURVE_POINTS)
        marks.append(plane.line(distance, evaluation.mean(distance), colour, name, dashes))
    return plane.chart("Mean quality over distance, compared", marks)


def object_by_object(baseline: Samples, candidate: Samples) -> Chart:
    """A dot for each object, at its mean quality in two runs that have the same rows."""
    plane = Plane(Axis("mean quality in the baseline", 1.0), Axis("mean quality in the candidate", 1.0))
    track = np.unique(baseline.track, return_inverse=True)[1]
    before, after = (np.bincount(track, each.quality) / np.bincount(track) for each in (baseline, candidate))
    shown, marks = _some(len(before)), [plane.line([0, 1], [0, 1], GREY, shape="thin")]
    for rows, colour, verb in ((after < before, COLOURS[1], "lost"), (after > before, COLOURS[0], "gained")):
        dots = shown[rows[shown]]
        marks.append(plane.dots(before[dots], after[dots], colour, f"{np.count_nonzero(rows):,} objects {verb}"))
    return plane.chart("Each object's mean quality in both runs", marks)


def surface(evaluation: Evaluation, farthest: float = 0.0) -> dict[float, list[tuple[str, float]]]:
    """For the macro `surface`: by quality, each probability's PCD and its shade. One `farthest` shares the shades."""
    darkest = max(farthest, evaluation.surface.max(), 1.0)
    return {
        quality: [(f"{AT_LEAST * cut}{pcd:.0f}", round(pcd / darkest, 2)) for pcd, cut in zip(*row, strict=True)]
        for quality, *row in zip(GRID.tolist(), evaluation.surface.tolist(), evaluation.limited.tolist(), strict=True)
    }


def _plane(farthest: float) -> Plane:
    return Plane(
        Axis("distance (m)", 1.02 * max(farthest, 1)), Axis("quality (IoU \N{MULTIPLICATION SIGN} confidence)", 1)
    )


def _some(count: int) -> np.ndarray:
    return np.random.default_rng(0).choice(count, min(count, MOST_DOTS), replace=False)
