"""Charts as data for the macro `chart`.

Only the marks are SVG, stretched to the chart's box. Titles, ticks and keys are the page's own text, so they keep
their size on a phone, and a user's name in them is escaped like any other.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
GREY = "#66707f"
DASHES = ("solid", "dashed", "dotted")  # once the colours run out
UNITS = 2_000  # of a path's coordinates along each axis, which is finer than a pixel
MOST_TICKS = 7  # on an axis; more would touch on a phone


class Axis(NamedTuple):
    """From 0 to `top`."""

    title: str
    top: float

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """Round values, each as its place in per cent and its text."""
        power = 10.0 ** math.floor(math.log10(self.top / MOST_TICKS))
        step = next(power * factor for factor in (1, 2, 5, 10) if self.top / (power * factor) < MOST_TICKS)
        return [(round(100 * at / self.top, 2), f"{at:g}") for at in np.arange(0, self.top + step / 1e3, step).tolist()]


class Mark(NamedTuple):
    """One path. Its `shape` is a class of the style sheet: dots, area, thin, or one of DASHES."""

    path: str
    colour: str
    shape: str
    label: str = ""  # in the key; none if empty


class Link(NamedTuple):
    """A stretch of the x axis that leads to a place on the page. The numbers are per cent of the axis."""

    start: float
    end: float
    pin: float
    target: str
    title: str


@dataclass(frozen=True)
class Plane:
    """Two axes, and the marks that can be drawn on them."""

    x: Axis
    y: Axis

    def line(self, x: ArrayLike, y: ArrayLike, colour: str, label: str = "", shape: str = "solid") -> Mark:
        """Through the points, with a gap where `y` is NaN."""
        points, known = self._points(x, y), ~np.isnan(y)
        begins = known & ~np.append(False, known[:-1])
        path = "".join(f"{'M' if begins[at] else 'L'}{points[at]}" for at in np.flatnonzero(known))
        return Mark(path, colour, shape, label)

    def dots(self, x: ArrayLike, y: ArrayLike, colour: str, label: str = "") -> Mark:
        """A dot at each point."""
        return Mark("".join(f"M{point}h.1" for point in self._points(x, y)), colour, "dots", label)

    def band(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str, label: str = "") -> Mark:
        """The area between two lines."""
        outline = [*self._points(x, low), *reversed(self._points(x, high))]
        return Mark("M" + "L".join(outline), colour, "area", label)

    def chart(self, description: str, marks: Sequence[Mark], links: Sequence[Link] = ()) -> Chart:
        """The chart of those marks that show anything. `description` is what a screen reader says."""
        return Chart(description, self.x, self.y, [mark for mark in marks if mark.path], links)

    def _points(self, x: ArrayLike, y: ArrayLike) -> list[str]:
        shares = np.nan_to_num([np.divide(x, self.x.top), 1 - np.divide(y, self.y.top)]).clip(0, 1)
        return [f"{across} {down}" for across, down in np.round(shares.T * UNITS).astype(int).tolist()]


class Chart(NamedTuple):
    """What the macro draws."""

    description: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    links: Sequence[Link]


def line_styles(count: int) -> list[tuple[str, str]]:
    """The colour and the dashes of each of several lines."""
    styles = cycle((colour, dashes) for dashes in DASHES for colour in COLOURS)
    return [next(styles) for _ in range(count)]
