"""Charts as inline SVG. The same input gives the same bytes, and every label stays text."""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from markupsafe import Markup, escape
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from pcd_ros.metric import GRID, Evaluation
from pcd_ros.samples import Samples

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
DASHES = ("solid", "dashed", "dotted")  # once the colours run out
MOST_DOTS = 1_500  # more only darken the chart and swell the page
CURVE_POINTS = 300
SIZE = (6.2, 3.6)  # inches; two charts fill the page's width
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


def svg(figure: Figure, description: str = "") -> Markup:
    """A figure as an element of a page. `description` is what a screen reader says."""
    for text in figure.findobj(Text):
        text.set_parse_math(False)  # a name may hold dollar signs
    stream = io.StringIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "pcd"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")  # the browser draws the text
        figure.savefig(stream, format="svg", dpi=150, metadata=_NO_METADATA)
    element = stream.getvalue().partition("<svg ")[2]
    element = re.sub(r"'DejaVu Sans', [^;\"<>]*sans-serif", "system-ui, sans-serif", element)  # the page's own font
    return Markup(f'<svg role="img" aria-label="{escape(description or "Chart")}" {element}')


def new_axes(x_label: str, y_label: str, size: tuple[float, float] = SIZE) -> tuple[Figure, Axes]:
    """An empty chart in the pages' style."""
    figure = Figure(size)
    width, height = size
    # Fixed margins, in inches, cost a third of what a layout engine does.
    axes = figure.add_axes((0.65 / width, 0.5 / height, 1 - 0.8 / width, 1 - 0.85 / height))
    axes.set(xlabel=x_label, ylabel=y_label, axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e6e9ee")
    return figure, axes


def legend_above(axes: Axes, columns: int) -> None:
    """A key in one line over the chart, where it hides no data."""
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, frameon=False, fontsize=9, borderaxespad=0.2)


def quality_over_distance(samples: Samples, evaluation: Evaluation) -> Markup:
    """One class's samples, the spline, one standard deviation around it, and the variance change points."""
    figure, axes = _quality_axes(evaluation.span[1])
    shown = np.random.default_rng(0).permutation(len(samples))[:MOST_DOTS]
    dots = "samples" if len(shown) == len(samples) else f"{len(shown):,} of {len(samples):,} samples"
    axes.plot(
        samples.distance[shown],
        samples.quality[shown],
        ".",
        color="#66707f",
        ms=3,
        alpha=0.5,
        label=dots,
        rasterized=True,
    )
    distance = np.linspace(*evaluation.span, CURVE_POINTS)
    mean, sigma = evaluation.mean(distance), evaluation.sigma(distance)
    axes.plot(distance, mean, color=COLOURS[0], lw=2, label="spline")
    low, high = np.clip([mean - sigma, mean + sigma], 0, 1)
    axes.fill_between(distance, low, high, color=COLOURS[0], alpha=0.18, lw=0, label="± 1 SD")
    if evaluation.change_points:
        axes.vlines(evaluation.change_points, 0, 1, COLOURS[1], "dashed", lw=1, label="change points")
    legend_above(axes, 4)
    return svg(figure, "Quality over distance")


def splines(evaluations: Sequence[Evaluation]) -> Markup:
    """Several splines on one chart, in the order of `line_styles`."""
    figure, axes = _quality_axes(max(evaluation.span[1] for evaluation in evaluations))
    for evaluation, (colour, dashes) in zip(evaluations, line_styles(len(evaluations)), strict=True):
        distance = np.linspace(*evaluation.span, CURVE_POINTS)
        axes.plot(distance, evaluation.mean(distance), color=colour, ls=dashes, lw=2)
    return svg(figure, "Mean quality over distance, compared")


def object_by_object(baseline: Samples, candidate: Samples) -> Markup:
    """A dot for each object, at its mean quality in two runs that have the same rows."""
    figure, axes = new_axes("mean quality in the baseline", "mean quality in the candidate")
    track = np.unique(baseline.track, return_inverse=True)[1]
    before, after = (np.bincount(track, each.quality) / np.bincount(track) for each in (baseline, candidate))
    axes.plot([0, 1], [0, 1], color="#66707f", lw=1)
    for rows, colour, title in ((after < before, COLOURS[1], "lost"), (after > before, COLOURS[0], "gained")):
        label = f"{np.count_nonzero(rows):,} objects {title} quality"
        axes.plot(before[rows], after[rows], ".", color=colour, alpha=0.6, label=label, rasterized=True)
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    legend_above(axes, 2)
    return svg(figure, "Each object's mean quality in both runs")


def line_styles(count: int) -> list[tuple[str, str]]:
    """Colour and dashes of each line, in words that matplotlib and CSS share."""
    styles = cycle((colour, dashes) for dashes in DASHES for colour in COLOURS)
    return [next(styles) for _ in range(count)]


def _quality_axes(farthest: float) -> tuple[Figure, Axes]:
    figure, axes = new_axes("distance (m)", "quality (IoU \N{MULTIPLICATION SIGN} confidence)")
    axes.set(xlim=(0, 1.02 * max(farthest, 1)), ylim=(-0.02, 1.02))
    return figure, axes


def surface(evaluation: Evaluation, farthest: float = 0.0) -> Markup:
    """The PCD under each rule of the grid. Charts with the same `farthest` share their colours."""
    figure, axes = new_axes("probability threshold", "quality threshold")
    darkest = max(farthest, evaluation.surface.max(), 1.0)
    axes.grid(False)
    axes.pcolormesh(GRID, GRID, evaluation.surface, cmap="Blues", vmin=0, vmax=darkest, edgecolors="white", lw=0.5)
    for (row, column), pcd in np.ndenumerate(evaluation.surface):
        text = f"{'>' if evaluation.limited[row, column] else ''}{pcd:.0f}"
        colour = "white" if pcd > 0.6 * darkest else "black"
        axes.text(GRID.item(column), GRID.item(row), text, ha="center", va="center_baseline", fontsize=9, color=colour)
    axes.set(xticks=GRID, yticks=GRID)
    axes.set_title("PCD (m)" + ("; > where the data end first" if evaluation.limited.any() else ""), loc="left", size=9)
    return svg(figure, "PCD by quality threshold and probability threshold")
