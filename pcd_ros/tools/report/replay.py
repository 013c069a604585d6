"""The page of one drive."""

from __future__ import annotations

import base64
import json
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

import cv2
import numpy as np

from pcd_ros.metric import Evaluation, evaluate
from pcd_ros.metric.assessment import Assessment
from pcd_ros.samples import Samples
from pcd_ros.settings import Settings
from pcd_ros.tools.report import drive_tables, ghosts, quality_charts
from pcd_ros.tools.report.drive import ReplayedDrive
from pcd_ros.tools.report.headline import after_the_headline, headline
from pcd_ros.tools.report.page import render
from pcd_ros.tools.report.plan_view import ghost_view, plan_view
from pcd_ros.tools.report.risk import braking_of, risk_note, tracker_of
from pcd_ros.tools.report.route import Pin
from pcd_ros.tools.report.route_map import route_map
from pcd_ros.tools.report.text_table import TextTable, checks_table, duration
from pcd_ros.tools.report.timeline import Timeline

# However long the drive, the page holds no more than this. summary.json has the rest.
MOST_LIMITS, MOST_INCIDENTS, MOST_ILLUSTRATED, OTHER_FRAMES = 10, 60, 12, 4
PICTURE_WIDTH = 960  # pixels
JPEG_QUALITY = 75

FrameName = tuple[str, float]  # its camera and its stamp
Painter = Callable[[Collection[FrameName]], Iterator[tuple[FrameName, np.ndarray]]]  # those it has, in BGR with boxes


def replay_page(
    summary: dict[str, Any],
    drive: ReplayedDrive,
    measured: Mapping[str, Assessment],
    paint: Painter,
    labelled: Samples | None = None,
    agreement: Mapping[str, TextTable] | None = None,
    closed_loop: Mapping[str, Any] | None = None,
) -> str:
    """report.html. `measured` is the metric of each class's samples; `agreement` holds them against the labels."""
    incidents, start = summary["incidents"], summary["start"]
    by_gravity = sorted(range(len(incidents)), key=lambda at: -_gravity(incidents[at], summary["end"]))
    shown = {f"incident-{at + 1}": incidents[at] for at in sorted(by_gravity[:MOST_INCIDENTS])}
    others = _other_frames(drive)
    wanted = {name for at in by_gravity[:MOST_ILLUSTRATED] for name in _frames_of(incidents[at])} | set(others)
    pictures = {name: _picture(name, bgr) for name, bgr in paint(wanted)}
    titles = {key: f"{drive_tables.title_of(each)} at {duration(each['time'] - start)}" for key, each in shown.items()}
    timeline = Timeline(
        drive.history, {key: (each["time"], f"{titles[key]}: {each['cause']}") for key, each in shown.items()}
    )
    spots = summary["blind_spots"]
    return render(
        "replay.html",
        summary=summary,
        closed_loop=closed_loop,
        headline=headline(summary),
        lead=after_the_headline(summary),
        route=drive.route and route_map([drive.route], [_linked(pin, shown) for pin in drive.pins]),
        risk=drive_tables.encounters(summary, drive.settings),
        risk_note=risk_note(drive.settings),
        ghosts=summary["ghosts"] and _of_ghosts(summary["ghosts"], drive),
        timeline=timeline,
        limits=drive_tables.limits(summary["planner"], MOST_LIMITS),
        checks=checks_table(summary["checks"]),
        incidents=[
            each
            | {"id": key, "title": titles[key], "culprits": drive_tables.culprits(each)}
            | {"pictures": [pictures[name] for name in _frames_of(each) if name in pictures]}
            for key, each in shown.items()
        ],
        worse=drive_tables.worse_parts(summary),
        plans={name: view for name in measured if (view := plan_view(drive.history, name, spots))},
        parts={
            by: drive_tables.blind_spots(parts)
            for by in ("distance", "size", "camera", "conditions", "bearing")
            if (parts := [part for part in spots if part["by"] == by])
        },
        rules=drive_tables.by_rule(summary["classes"]),
        unassured=drive_tables.why_nothing_is_assured(summary["classes"]),
        classes=[_of_class(name, drive, measured[name].evaluation, labelled) for name in summary["classes"]],
        agreement=agreement or {},
        pictures=[pictures[name] for name in others if name in pictures],
        settings=drive.settings,
        braking=braking_of(drive.settings),
        settings_table=_settings_table(drive.settings),
    )


def _linked(pin: Pin, shown: Collection[str]) -> Pin:
    return pin if pin.link in shown else pin._replace(link="")


def _of_ghosts(figures: dict[str, Any], drive: ReplayedDrive) -> dict[str, Any]:
    assert drive.ghosts is not None
    braking = drive.ghosts.braked_for(tracker_of(drive.settings))
    return {
        "sentence": ghosts.ghosts_sentence(figures),
        "parts": ghosts.parts_table(figures),
        "thresholds": ghosts.thresholds_table(figures),
        "braking": ghosts.braking_table(braking, drive.history),
        "around": ghost_view(drive.ghosts.firsts(), braking),
    }


def _gravity(incident: dict[str, Any], end: float) -> float:
    """The metres that it cost, and a little for its length so that a fault at a limit of 0 counts too."""
    before, after = incident["max_speed"]
    return (before - after + 1) * ((incident["end"] or end) - incident["time"] + 1)


def _frames_of(incident: dict[str, Any]) -> list[FrameName]:
    return [(frame["camera"], frame["stamp"]) for frame in incident["frames"]]


def _other_frames(drive: ReplayedDrive) -> list[FrameName]:
    """Of each equal part of the samples, the frame with most objects, of which a failed one counts double."""
    samples, frames = drive.samples, []
    for rows in np.array_split(np.argsort(samples.time, kind="stable"), OTHER_FRAMES):
        if len(rows):
            frame = np.unique(samples.time[rows], return_inverse=True)[1]
            row = rows[np.bincount(frame, 1 + drive.failed[rows])[frame].argmax()]
            frames.append((str(samples.camera[row]), float(samples.time[row])))
    return list(dict.fromkeys(frames))


def _picture(name: FrameName, bgr: np.ndarray) -> dict[str, Any]:
    if (scale := PICTURE_WIDTH / bgr.shape[1]) < 1:
        bgr = cv2.resize(bgr, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    jpeg = base64.b64encode(cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()).decode()
    return {"jpeg": jpeg, "width": bgr.shape[1], "height": bgr.shape[0], "caption": "{}, stamp {:.3f}".format(*name)}


def _of_class(name: str, drive: ReplayedDrive, whole: Evaluation, labelled: Samples | None) -> dict[str, Any]:
    """A curve for each regime, since one through all of them would describe none."""
    braking, in_class = drive.settings.rules_of(name)["braking"], drive.usable.class_name == name
    parts = {
        title + f" ({cause})" * bool(cause): drive.usable[rows & in_class]
        for title, (rows, cause) in drive.regimes.items()
        if (rows & in_class).any() and len(drive.regimes) > 1
    } or {"the whole drive": drive.usable[in_class] if in_class.any() else drive.samples.of_class(name)}
    if labelled is not None and len(truth := labelled.of_class(name)):
        parts["by the labels, the whole drive"] = truth
    evaluations = {title: evaluate(each.distance, each.quality, each.track) for title, each in parts.items()}
    curves = [
        (
            quality_charts.quality_over_distance(parts[title], each, whole.span[1]),
            f"{title[0].upper()}{title[1:]}: {each.objects:,} object{'s' * (each.objects > 1)}, "
            f"aPCD {each.apcd:.1f} m, braking PCD {each.pcd(braking.quality, braking.probability):.1f} m.",
        )
        for title, each in evaluations.items()
    ]
    together = quality_charts.splines({title.partition(",")[0]: each for title, each in evaluations.items()})
    return {
        "name": name,
        "curves": curves,
        "together": together if len(curves) > 1 else None,
        "surface": quality_charts.surface(whole),
        "apcd": whole.apcd,
    }


def _settings_table(settings: Settings) -> TextTable:
    """Every setting by its dotted name, those that differ from the default first."""

    def flat(group: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
        for key, value in group.items():
            if isinstance(value, dict) and value:
                yield from flat(value, f"{prefix}{key}.")
            else:
                yield f"{prefix}{key}", json.dumps(value, ensure_ascii=False)

    given, defaults = (dict(flat(each.model_dump(mode="json"))) for each in (settings, Settings()))
    rows = [[key, value, "" if defaults.get(key) == value else "changed"] for key, value in given.items()]
    return TextTable(["setting", "value", ""], sorted(rows, key=lambda row: not row[2]), 3)
