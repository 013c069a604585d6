"""A drive's ranges and speeds over time."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from pcd_ros.envelope.types import Status
from pcd_ros.outputs.history import History
from pcd_ros.outputs.topics import ENVELOPE_RATE
from pcd_ros.tools.report.charts import COLOURS, GREY, Axis, Chart, Link, Mark, Plane, line_styles
from pcd_ros.tools.report.planner import outrunning

MOST_STRETCHES = 1_000  # about one for each pixel of a chart
RED = "#d7301f"
SHADES = {Status.FAULT: RED, Status.CHANGED: COLOURS[4], Status.PRIOR: COLOURS[5], Status.NO_EVIDENCE: GREY}
LEAST_SHADE = 0.06  # of the height, so that a moment in a long stretch still shows
IN_MINUTES_FROM = 240.0  # s


class Timeline:
    """A long drive is thinned to each stretch's mean, in a band between its extremes so that no drop is lost."""

    def __init__(self, history: History, incidents: Mapping[str, tuple[float, str]]) -> None:
        """`incidents` has the time and the title of each by its place on the page. A click leads to the nearest."""
        self._history, ticks = history, len(history.time)
        unit, seconds = ("min", 60) if ticks / ENVELOPE_RATE > IN_MINUTES_FROM else ("s", 1)
        self._starts = np.arange(0, ticks, -(-ticks // MOST_STRETCHES))
        self._edges = np.append(self._starts, ticks) / ENVELOPE_RATE / seconds
        self._axis = Axis(f"time since the start ({unit})", float(self._edges[-1]))
        pins = np.array([time - history.time[0] for time, _ in incidents.values()]) * 100 * ENVELOPE_RATE / ticks
        borders = np.concatenate([[0], (pins[1:] + pins[:-1]) / 2, [100]]).round(2).tolist()
        self._links = [
            Link(borders[at], borders[at + 1], round(float(pins[at]), 2), target, title)
            for at, (target, (_, title)) in enumerate(incidents.items())
        ]

    @property
    def is_thinned(self) -> bool:
        """Whether a stretch is long enough to hide a drop."""
        return len(self._history.time) > len(self._starts) * ENVELOPE_RATE // 2

    def range(self) -> Chart:
        """The top-level range over its status."""
        ranges = self._history.top_range
        plane = self._plane("assured range (m)", ranges)
        marks = [*self._shades(plane, self._history.top_status), *self._course(plane, ranges, COLOURS[0])]
        return plane.chart("The planner's range over time", marks, self._links)

    def speed(self) -> Chart:
        """The speed limit against the vehicle's speed."""
        limit, speed = self._history.top_speed, self._history.speed
        plane = self._plane("speed (m/s)", np.fmax(limit, speed))
        marks = [
            self._shade(plane, outrunning(self._history), RED, "outrunning"),
            self._line(plane, speed, "#000000", "vehicle", "thin"),
            *self._course(plane, limit, COLOURS[0], "limit"),
        ]
        return plane.chart("The speed limit and the vehicle's speed over time", marks, self._links)

    def of_class(self, class_name: str) -> Chart:
        """One class's assured range under each rule, and its braking PCD, over the status of its braking rule."""
        history = self._history
        columns = {rule: at for at, (name, rule) in enumerate(history.names) if name == class_name}
        pcd = history.pcd[:, columns["braking"]]
        plane = self._plane("assured range (m)", np.append(history.assured_range[:, list(columns.values())], pcd))
        marks = self._shades(plane, history.status[:, columns["braking"]])
        for (rule, at), (colour, dashes) in zip(columns.items(), line_styles(len(columns)), strict=True):
            marks.append(self._line(plane, history.assured_range[:, at], colour, rule, dashes))
        marks.append(self._line(plane, pcd, "#000000", "braking PCD", "thin"))
        return plane.chart("Assured range over time", marks)

    def _plane(self, title: str, values: np.ndarray) -> Plane:
        return Plane(self._axis, Axis(title, 1.05 * max(float(values.max()), 5)))

    def _shades(self, plane: Plane, status: np.ndarray) -> list[Mark]:
        return [self._shade(plane, status == each, colour, each.name) for each, colour in SHADES.items()]

    def _shade(self, plane: Plane, holds: np.ndarray, colour: str, label: str) -> Mark:
        """From the top down, by the share of each stretch in which something holds."""
        share = self._mean(holds)
        edges, low = self._steps(plane.y.top * (1 - np.where(share > 0, np.maximum(share, LEAST_SHADE), 0)))
        mark = plane.band(edges, low, np.full(len(low), plane.y.top), colour, label)
        return mark if holds.any() else mark._replace(path="")

    def _course(self, plane: Plane, values: np.ndarray, colour: str, label: str = "") -> list[Mark]:
        line = self._line(plane, values, colour, label)
        if not self.is_thinned:
            return [line]
        low, high = (np.repeat(extreme.reduceat(values, self._starts), 2) for extreme in (np.minimum, np.maximum))
        return [plane.band(np.repeat(self._edges, 2)[1:-1], low, high, colour), line]

    def _line(self, plane: Plane, values: np.ndarray, colour: str, label: str, shape: str = "solid") -> Mark:
        return plane.line(*self._steps(self._mean(values)), colour, label, shape)

    def _mean(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self._starts, dtype=float) / np.diff(self._starts, append=len(values))

    def _steps(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The corners of a staircase with a value for each stretch."""
        changes = np.flatnonzero(np.diff(values, prepend=np.inf) != 0)
        return np.repeat(self._edges[np.append(changes, -1)], 2)[1:-1], np.repeat(values[changes], 2)
