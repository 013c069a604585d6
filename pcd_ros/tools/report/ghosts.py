"""A drive's ghosts, as the `ghosts` of summary.json and as tables of text."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np

from pcd_ros.envelope.types import TOP_RULE
from pcd_ros.metric import evaluate
from pcd_ros.outputs.history import History
from pcd_ros.samples import Samples
from pcd_ros.settings import Settings
from pcd_ros.tools.replay.ghost_table import Ghosts
from pcd_ros.tools.report.parts import DISTANCES, band_name
from pcd_ros.tools.report.risk import tracker_of
from pcd_ros.tools.report.text_table import NONE, TextTable, counted, duration, metres

THRESHOLDS = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9)  # of confidence; the first is the detector as it ran
MOST_LISTED = 10

Figures = dict[str, Any]


def ghost_figures(ghosts: Ghosts, samples: Samples, settings: Settings, seconds: float, km: float | None) -> Figures:
    """A ghost is one false object, however many frames it lasts. `samples` are those that a range is drawn from."""

    def counts(rows: Ghosts) -> Figures:
        count = len(rows.firsts())
        return {
            "ghosts": count,
            "braking": len(rows.braked_for(tracker_of(settings))),
            "per_km": round(count / km, 2) if km else None,
            "per_hour": round(3600 * count / seconds, 1),
        }

    number = np.unique(ghosts.number, return_inverse=True)[1]
    nearest = np.full(len(ghosts), np.inf)
    np.minimum.at(nearest, number, np.hypot(ghosts.x, ghosts.y))
    firsts = ghosts[np.unique(number, return_index=True)[1]]
    nearest, class_name = nearest[number], firsts.class_name[number]
    parts = [
        {"camera": camera, "class": name, "distance": band_name(near, far)} | counts(ghosts[rows])
        for camera, name in sorted({*zip(firsts.camera.tolist(), firsts.class_name.tolist(), strict=True)})
        for near, far in pairwise(DISTANCES)
        if (rows := (ghosts.camera == camera) & (class_name == name) & (near <= nearest) & (nearest < far)).any()
    ]
    thresholds = [
        {
            "confidence": least,
            **counts(ghosts[ghosts.confidence >= least]),
            "classes": _ranges(samples, least, settings),
        }
        for least in (THRESHOLDS if len(ghosts) else ())
    ]
    for lower, higher in pairwise(thresholds):  # more misses gain no range, though a refitted curve may
        for name, ranges in higher["classes"].items():
            ranges["pcd"] = min(ranges["pcd"], lower["classes"][name]["pcd"])
    return counts(ghosts) | {"frames": len(ghosts), "parts": parts, "thresholds": thresholds}


def _ranges(samples: Samples, least: float, settings: Settings) -> Figures:
    """By class, what is left under the braking rule when detections of less confidence are misses."""
    ranges = {}
    for name in settings.classes:
        if len(rows := samples.of_class(name)):
            rule = settings.rules_of(name)[TOP_RULE]
            evaluation = evaluate(rows.distance, rows.quality * (rows.confidence >= least), rows.track)
            ranges[name] = {"pcd": round(evaluation.pcd(rule.quality, rule.probability), 2)}
    return ranges


def ghosts_sentence(figures: Figures) -> str:
    """How many there were."""
    if not figures["ghosts"]:
        return "The other sensors refuted no detection"
    rates = f"{figures['per_km']:,.1f} a km, " if figures["per_km"] is not None else ""
    return (
        f"The other sensors refuted {counted(figures['ghosts'], 'ghost')} ({rates}{figures['per_hour']:,.0f} an hour), "
        f"and the vehicle would have braked for {figures['braking'] or 'none'}"
    )


def parts_table(figures: Figures) -> TextTable:
    """By class and by the distance to which they came; by detector too, where several have ghosts."""
    names = ["class", "distance"]
    if len({part["camera"] for part in figures["parts"]}) > 1:
        names.insert(0, "camera")
    rows = [[*(part[name] for name in names), *_cells(part)] for part in figures["parts"]]
    return TextTable([*names, *_TITLES], rows, len(names))


def thresholds_table(figures: Figures) -> TextTable:
    """What a higher confidence threshold would trade."""
    rows = [
        [f"{each['confidence']:g}" if each["confidence"] else "as it ran", *_cells(each)]
        + [metres(ranges["pcd"]) for ranges in each["classes"].values()]
        for each in figures["thresholds"]
    ]
    classes = figures["thresholds"][0]["classes"] if rows else ()
    return TextTable(["least confidence", *_TITLES, *(f"{name} PCD (m)" for name in classes)], rows, 1)


def braking_table(braking: Ghosts, history: History) -> TextTable:
    """The nearest of the ghosts that would make the vehicle brake, each as it was when it was confirmed."""
    rows = []
    for at in np.argsort(np.hypot(braking.x, braking.y), kind="stable")[:MOST_LISTED].tolist():
        tick = history.ticks_of(braking.camera[at], braking.time[at])
        speed = NONE if np.isnan(history.speed[tick]) else f"{history.speed[tick]:.1f}"
        names = [f"#{braking.number[at]} {braking.class_name[at]}", duration(history.time[tick] - history.time[0])]
        rows.append([*names, metres(np.hypot(braking.x[at], braking.y[at])), f"{braking.confidence[at]:.2f}", speed])
    return TextTable(["ghost to brake for", "at", "distance (m)", "confidence", "our speed (m/s)"], rows, 1)


_TITLES = ("ghosts", "to brake for", "a km", "an hour")


def _cells(counts: Figures) -> list[str]:
    per_km = NONE if counts["per_km"] is None else f"{counts['per_km']:,.1f}"
    return [f"{counts['ghosts']:,}", f"{counts['braking']:,}", per_km, f"{counts['per_hour']:,.0f}"]
