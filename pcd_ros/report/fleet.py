"""The page of several drives."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pcd_ros.metric import Evaluation
from pcd_ros.report import drive_tables, quality_charts
from pcd_ros.report.page import render
from pcd_ros.samples import Samples

MOST_CURVES = 14  # that can be told apart


def fleet_page(
    summary: dict[str, Any],
    samples: Samples,
    pooled: Mapping[str, Evaluation],
    by_drive: Mapping[str, Mapping[str, Evaluation]],
) -> str:
    """report.html of a fleet. The evaluations are by class."""
    drives = drive_tables.ranked(summary["drives"])
    done = [drive for drive in drives if not drive["error"]]
    classes = []
    for name in summary["classes"]:
        curves = [(each["name"], by_drive[each["name"]][name]) for each in done if name in by_drive[each["name"]]]
        classes.append(
            {
                "name": name,
                "splines": quality_charts.splines(dict(curves[:MOST_CURVES])),
                "caption": f"The first {MOST_CURVES} drives of the table." * (len(curves) > MOST_CURVES),
                "pooled": quality_charts.quality_over_distance(samples.of_class(name), pooled[name]),
            }
        )
    lengths = [drive["end"] - drive["start"] + 1e-3 for drive in done]
    usable = sum(length * drive["planner"]["usable_share"] for length, drive in zip(lengths, done, strict=True))
    return render(
        "fleet.html",
        summary=summary,
        usable=usable / sum(lengths),
        drives=drive_tables.drives(summary),
        folders=[drive["name"] for drive in done],
        by_class=drive_tables.drives_by_class(summary),
        rules=drive_tables.by_rule(summary["classes"]),
        classes=classes,
    )
