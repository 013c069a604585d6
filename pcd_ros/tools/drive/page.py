"""The part of a drive's page that tells what became of the vehicle."""

from __future__ import annotations

from typing import Any

import numpy as np

from pcd_ros.tools.drive import text
from pcd_ros.tools.drive.journey import Journey
from pcd_ros.tools.report.charts import COLOURS, GREY, Axis, Mark, Plane

LONGEST_GAP = 60.0  # m that the chart shows
MOST_POINTS = 3000  # of a line
HEADROOM = 1.25  # of the speed axis over the highest speed
RED = "#b3261e"


def section(figures: text.Figures, journey: Journey, unlimited: Journey | None) -> dict[str, Any]:
    """The context of closed_loop.html. The speed is drawn along the road, where both drives meet the same things."""
    drives = {(text.OBEYED, COLOURS[0]) if figures["limit_obeyed"] else (text.IGNORED, COLOURS[4]): journey}
    if unlimited:
        drives[text.IGNORED, COLOURS[4]] = unlimited
    road = Axis("Along the road (m)", max(max(np.abs(each.x).max() for each in drives.values()), 1.0))
    fastest = max(max(np.abs(each.speed).max() for each in drives.values()), 1.0)
    speeds = Plane(road, Axis("Speed (m/s)", HEADROOM * fastest))
    gaps = Plane(Axis("Time (s)", max(each.time[-1] for each in drives.values())), Axis("Gap (m)", LONGEST_GAP))
    speed_marks = [_line(speeds, journey.x, journey.max_speed, GREY, "The limit", "dashed")]
    gap_marks = []
    for (title, colour), each in drives.items():
        speed_marks.append(_line(speeds, each.x, np.abs(each.speed), colour, title))
        same_object = np.diff(each.nearest, append=each.nearest[-1]) == 0
        gap = np.where(same_object | (each.gap == 0), each.gap, np.nan)
        gap_marks.append(_line(gaps, each.time, gap, colour, title))
    hits = [hit for each in drives.values() for hit in each.collisions]
    places, times = [abs(hit.x) for hit in hits], [hit.time for hit in hits]
    speed_marks.append(speeds.dots(places, [hit.speed for hit in hits], RED, "Collision")._replace(shape="points"))
    gap_marks.append(gaps.dots(times, [0.0] * len(hits), RED, "Collision")._replace(shape="points"))
    return {
        "headline": text.headline(figures),
        "driver": "The driver brakes only for what the detector has confirmed in its path, "
        "and follows the limit one reaction time late.",
        "comparison": text.comparison(figures),
        "events": text.events(figures),
        "speed": speeds.chart("The speed and the limit along the road", speed_marks),
        "gap": gaps.chart("The gap to the nearest thing in the path, over time", gap_marks),
    }


def _line(plane: Plane, x: np.ndarray, values: np.ndarray, colour: str, label: str, shape: str = "solid") -> Mark:
    """What is above the chart is left out."""
    every = len(values) // MOST_POINTS + 1
    shown = np.where(values <= plane.y.top, values, np.nan)
    return plane.line(np.abs(x[::every]), shown[::every], colour, label, shape)
