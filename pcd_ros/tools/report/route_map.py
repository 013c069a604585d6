"""Routes from above, coloured by their range, as data for the macro `route_map`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pcd_ros.envelope.braking import STANDING
from pcd_ros.scoring.types import WGS84
from pcd_ros.tools.report.charts import Axis
from pcd_ros.tools.report.route import Pin, Route, in_metres

WIDTH, HEIGHT, MARGIN = 640, 400, 24  # in the units of the drawing, which are about pixels
MOST_SIGNS = 300  # of incidents and the like; beyond, an even choice of them is drawn
SHORTEST_SCALE = 50.0  # m, so that a short range never gets the colour of a long one
NO_RANGE = "#d7301f"
COLOURS = ("#f28e2b", "#e3c000", "#6cc08b", "#2f9bbf", "#2166ac", "#253494", "#081d58")  # from short to long


def route_map(routes: Sequence[Route], pins: Sequence[Pin]) -> dict[str, Any]:
    """Of routes in one frame. Where they overlap, the shorter range lies on top."""
    frame, origin = routes[0].frame, routes[0].place[0]
    is_ghost = np.array([pin.facts["kind"] == "ghost" for pin in pins], bool)
    signs = np.flatnonzero(~is_ghost)
    signs = signs[:: len(signs) // MOST_SIGNS + 1]
    lines = [in_metres(each.place, frame, origin) for each in routes]
    points = in_metres(np.array([pin.place for pin in pins], complex), frame, origin)
    everything = np.concatenate([*lines, points])
    low, high = (complex(extreme(everything.real), extreme(everything.imag)) for extreme in (np.min, np.max))
    size = high - low + (1 + 1j)
    scale = min((WIDTH - 2 * MARGIN) / size.real, (HEIGHT - 2 * MARGIN) / size.imag)
    height = round(scale * size.imag) + 3 * MARGIN  # with room for the scale

    def drawn(metres: np.ndarray) -> np.ndarray:
        return np.round(scale * (metres - (low + high) / 2).conj() + complex(WIDTH, height - MARGIN) / 2)

    starts, ends = (
        np.concatenate([drawn(line)[part][route.is_joined] for line, route in zip(lines, routes, strict=True)])
        for part in (slice(-1), slice(1, None))
    )
    ranges = np.concatenate(
        [(each.assured_range * (each.max_speed >= STANDING))[:-1][each.is_joined] for each in routes]
    )
    edges = [float(text) for _, text in Axis("", max(float(ranges.max(initial=0)), SHORTEST_SCALE)).ticks]
    level = np.searchsorted(edges, ranges)
    labels = ["no range", *(f"{edge:g} to {edge + edges[1]:g} m" for edge in edges)]
    colours = [NO_RANGE, *(COLOURS[round(at * (len(COLOURS) - 1) / (len(edges) - 1))] for at in range(len(edges)))]
    spots = drawn(points)
    bar = float(Axis("", WIDTH / scale).ticks[1][1])
    return {
        "width": WIDTH,
        "height": height,
        "levels": [
            {"label": labels[at], "colour": colours[at], "path": _path(starts[level == at], ends[level == at])}
            for at in np.unique(level).tolist()
        ],
        "pins": [(pins[at], int(spots[at].real), int(spots[at].imag)) for at in signs.tolist()],
        "ghosts": _path(spots[is_ghost], spots[is_ghost]),
        "kinds": {pin.facts["kind"] for pin in pins},
        "start": (int(drawn(lines[0][0]).real), int(drawn(lines[0][0]).imag)) if len(routes) == 1 else None,
        "bar": (round(bar * scale), f"{bar:g} m" if bar < 1000 else f"{bar / 1000:g} km"),
        "up": "North is up." if frame == WGS84 else f"The frame is {frame}, with y up.",
    }


def _path(starts: np.ndarray, ends: np.ndarray) -> str:
    """Each distinct step once, so that a page does not grow with the length of a route."""
    steps = np.unique(np.column_stack([starts.real, starts.imag, ends.real, ends.imag]).astype(int), axis=0)
    return "".join("M{} {}L{} {}".format(*step) for step in steps.tolist())
