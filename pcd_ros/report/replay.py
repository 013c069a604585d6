"""The pages of a replay and of a fleet."""

from __future__ import annotations

import base64
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
from markupsafe import Markup

from pcd_ros.envelope.types import Status
from pcd_ros.metric import Evaluation, evaluate
from pcd_ros.report import charts, replay_text
from pcd_ros.report.page import render
from pcd_ros.report.text_table import TextTable
from pcd_ros.samples import Samples

if TYPE_CHECKING:
    from pcd_ros.outputs.history import History
    from pcd_ros.outputs.scenes import Scene

MOST_TICKS = 1_500  # about one for each pixel of a chart
MOST_EVENTS = 40
PICTURE_WIDTH = 1280  # pixels
WIDE = (12.4, 3.0)  # inches
SHADES = {Status.FAULT: "#f6c9c4", Status.CHANGED: "#fde7bd", Status.PRIOR: "#d9e9f7"}


def replay_page(
    summary: dict[str, Any],
    samples: Samples,
    history: History,
    measured: Mapping[str, Evaluation],
    labelled: Samples | None,
) -> str:
    """report.html of one drive."""
    start, events = summary["start"], summary["envelope"]["events"]
    classes = []
    for name in summary["classes"]:
        figures = [("", charts.quality_over_distance(samples.of_class(name), measured[name]))]
        if labelled is not None and len(truth := labelled.of_class(name)):
            evaluation = evaluate(truth.distance, truth.quality, truth.track)
            figures.append(
                (f"By the labels: aPCD {evaluation.apcd:.1f} m.", charts.quality_over_distance(truth, evaluation))
            )
        else:
            figures.append(("", charts.surface(measured[name])))
        classes.append({"name": name, "range": range_over_time(history, name), "figures": figures})
    changes = [[f"{event['time'] - start:.1f} s", event["status"], event["reason"]] for event in events[:MOST_EVENTS]]
    return render(
        "replay.html",
        summary=summary,
        assured=any(rule["assured_range"] for each in summary["classes"].values() for rule in each["rules"].values()),
        rules=replay_text.by_rule(summary["classes"]),
        agreement=replay_text.agreement(summary["labels"]) if summary.get("labels") else None,
        events=TextTable(["time", "status", "reason"], changes, 3),
        more_events=len(events) - len(changes),
        classes=classes,
        pictures=[],
    )


def fleet_page(
    summary: dict[str, Any],
    samples: Samples,
    pooled: Mapping[str, Evaluation],
    by_drive: Mapping[str, Mapping[str, Evaluation]],
) -> str:
    """report.html of several drives."""
    classes = []
    for name in summary["classes"]:
        drives = {drive: each[name] for drive, each in by_drive.items() if name in each}
        classes.append(
            {
                "name": name,
                "splines": charts.splines(list(drives.values())),
                "key": zip(drives, charts.line_styles(len(drives)), strict=True),
                "pooled": charts.quality_over_distance(samples.of_class(name), pooled[name]),
            }
        )
    tables = {"drives": replay_text.drives(summary), "rules": replay_text.by_rule(summary["classes"])}
    return render("fleet.html", summary=summary, classes=classes, **tables)


def range_over_time(history: History, class_name: str) -> Markup:
    """One class's assured range and PCD under each rule, over the status of its braking rule."""
    figure, axes = charts.new_axes("time since the start (s)", "range (m)", WIDE)
    # A long drive is thinned to each stretch's lowest value, so that no drop is lost.
    stretches = np.arange(0, len(history.time), -(-len(history.time) // MOST_TICKS))
    time = history.time[stretches] - history.time[0]
    columns = {rule: at for at, (name, rule) in enumerate(history.names) if name == class_name}
    for (rule, at), (colour, _) in zip(columns.items(), charts.line_styles(len(columns)), strict=True):
        assured, pcd = (np.minimum.reduceat(each[:, at], stretches) for each in (history.assured_range, history.pcd))
        axes.step(time, assured, where="post", color=colour, lw=2, label=f" {rule}")
        axes.step(time, pcd, where="post", color=colour, lw=1, ls="dotted")
    axes.plot([], [], color="black", lw=1, ls="dotted", label="PCD")
    for status, shade in SHADES.items():
        holds = np.logical_or.reduceat(history.status[:, columns["braking"]] == status, stretches)
        if holds.any():
            whole_height = axes.get_xaxis_transform()
            axes.fill_between(time, holds, step="post", color=shade, lw=0, transform=whole_height, label=status.name)
    axes.set(xlim=(0, max(time[-1], 0.1)), ylim=(-0.5, 1.05 * max(axes.dataLim.y1, 10)))
    charts.legend_above(axes, len(columns) + 1 + len(SHADES))
    return charts.svg(figure, "Assured range over time")


def _picture(scene: Scene) -> str:
    bgr = scene.draw()
    if (scale := PICTURE_WIDTH / bgr.shape[1]) < 1:
        bgr = cv2.resize(bgr, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return base64.b64encode(cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()).decode()
