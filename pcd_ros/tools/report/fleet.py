"""The page of several drives."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from pcd_ros.envelope.braking import STANDING
from pcd_ros.metric import evaluate
from pcd_ros.metric.assessment import Assessment
from pcd_ros.samples import Samples
from pcd_ros.settings import Settings
from pcd_ros.tools.report import drive_tables, quality_charts
from pcd_ros.tools.report.page import render
from pcd_ros.tools.report.poor_places import place_pins, places_table
from pcd_ros.tools.report.risk import risk_note
from pcd_ros.tools.report.route import Route
from pcd_ros.tools.report.route_map import route_map

MOST_CURVES = 14  # that can be told apart


def fleet_page(
    summary: dict[str, Any],
    samples: Samples,
    pooled: Mapping[str, Assessment],
    by_drive: Mapping[str, Samples],
    routes: Sequence[Route],
    settings: Settings,
) -> str:
    """report.html of a fleet. `pooled` is the metric of `samples` by class, and `routes` are in one frame."""
    drives = drive_tables.ranked(summary["drives"])
    done = [drive for drive in drives if not drive["error"]]
    classes = []
    for name in summary["classes"]:
        parts = [(each["name"], part) for each in done if len(part := by_drive[each["name"]].of_class(name))]
        curves = {title: evaluate(part.distance, part.quality, part.track) for title, part in parts[:MOST_CURVES]}
        classes.append(
            {
                "name": name,
                "splines": quality_charts.splines(curves),
                "caption": f"The first {MOST_CURVES} drives of the table." * (len(parts) > MOST_CURVES),
                "pooled": quality_charts.quality_over_distance(samples.of_class(name), pooled[name].evaluation),
            }
        )
    lengths = [drive["end"] - drive["start"] + 1e-3 for drive in done]
    usable = sum(length * drive["planner"]["usable_share"] for length, drive in zip(lengths, done, strict=True))
    return render(
        "fleet.html",
        summary=summary,
        usable=usable / sum(lengths),
        drives=drive_tables.drives(summary),
        stops=sum(drive["planner"]["stops"] for drive in done),
        ended_stopped=sum(drive["planner"]["final_max_speed"] < STANDING for drive in done),
        risk=drive_tables.encounters(summary, settings),
        risk_note=risk_note(settings),
        route=routes and route_map(routes, place_pins(summary["poor_places"])),
        routes=len(routes),
        places=places_table(summary["poor_places"]),
        folders=[drive["name"] for drive in done],
        by_class=drive_tables.drives_by_class(summary),
        rules=drive_tables.by_rule(summary["classes"]),
        classes=classes,
    )
