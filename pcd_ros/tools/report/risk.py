"""Encounters under the settings' rule, tracker and brakes, and their risk as figures and as a table."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from pcd_ros.envelope.braking import STANDING, Braking
from pcd_ros.metric.encounters import Encounters, Outcome, Tracker, encounters
from pcd_ros.metric.objects import TrackJoiner
from pcd_ros.metric.risk import Risk
from pcd_ros.recordings.tables import write_table
from pcd_ros.samples import Samples
from pcd_ros.scoring.types import QualityReport
from pcd_ros.settings import Settings
from pcd_ros.tools.report.text_table import NONE, TextTable

Figures = dict[str, Any]

OUTCOME_NAMES = np.array([each.name.lower().replace("_", " ") for each in Outcome])


@dataclass(frozen=True)
class Met:
    """The E encounters of a drive, in order of time."""

    first: Samples  # each one's first frame, with its object as `track`
    found: Encounters

    def risk(self, camera: str, class_name: str = "") -> Risk:
        """Of one detector, on one class or on all."""
        rows = (self.first.camera == camera) & ((self.first.class_name == class_name) | (not class_name))
        return Risk.of(self.found.outcome[rows], self.found.judged_at[rows])

    def write(self, path: Path) -> None:
        """As encounters.csv."""
        first, found = self.first, self.found
        columns = {"track": (first.track, 0), "camera": (first.camera, 0), "class": (first.class_name, 0)}
        columns |= {name: (getattr(found, name), 3) for name in ("first_distance", "confirmed_at", "longest_gap")}
        columns |= {"time": (found.time, 3), "needed": (found.needed, 2), "outcome": (OUTCOME_NAMES[found.outcome], 0)}
        write_table(path, columns)


def tracker_of(settings: Settings) -> Tracker:
    """The vehicle's."""
    return Tracker(settings.envelope.confirm_hits, settings.envelope.confirm_frames)


def braking_of(settings: Settings) -> Braking:
    """With the latency and the period that are set."""
    return Braking.of(settings, QualityReport(0.0))


def stopping_distance(speed: np.ndarray | float, settings: Settings) -> np.ndarray:
    """m from base_frame that the vehicle needs once an object is confirmed; 0 where it may not move."""
    braking = braking_of(settings)
    needed = (
        braking.bumper_offset + speed * (braking.delay - braking.confirming) + speed**2 / (2 * braking.deceleration)
    )
    return np.where(speed >= STANDING, needed, 0.0)


def speed_for(assured_range: float, settings: Settings) -> float:
    """m/s for which objects are judged where there is one range and no timeline."""
    return settings.risk.speed_limit or braking_of(settings).max_speed(assured_range)


def met_in(samples: Samples, good: np.ndarray, speed: np.ndarray | float, settings: Settings) -> Met:
    """Each detector's encounters, for a `speed` limit at each sample.

    Only frames that are evidence are in plain sight. In the others it was half hidden, or scored for being detected.
    """
    objects = samples.track.copy()
    cameras = [samples.camera == camera for camera in np.unique(samples.camera)]
    for rows in (own & (samples.class_name == name) for own in cameras for name in np.unique(samples.class_name[own])):
        objects[rows] = TrackJoiner().objects(samples[rows])
    needed = np.broadcast_to(stopping_distance(speed, settings), len(samples))
    columns = objects, samples.time, samples.distance, good, needed
    parts = []
    for rows in map(np.flatnonzero, cameras or [good]):
        own, time, distance, is_good, stopping = (column[rows] for column in columns)
        found = encounters(own, time, distance, is_good, stopping, tracker_of(settings), samples.evidence[rows])
        parts.append(replace(found, row=rows[found.row]))
    order = np.argsort(np.concatenate([each.time for each in parts]), kind="stable")
    found = Encounters(
        *(np.concatenate([getattr(each, of.name) for each in parts])[order] for of in fields(Encounters))
    )
    return Met(replace(samples[found.row], track=objects[found.row]), found)


def risk_of_class(
    samples: Samples, quality: float, speed: float, settings: Settings, km: float | None
) -> Figures | None:
    """Of one class at one speed limit. None if the samples have no times, as those of single images."""
    if samples.time.min() == samples.time.max():
        return None
    found = met_in(samples, samples.quality > quality, speed, settings).found
    return _figures(found, speed, settings, km)


def risk_of_frames(
    objects: np.ndarray, time: np.ndarray, distance: np.ndarray, good: np.ndarray, speed: float, settings: Settings
) -> Figures:
    """Of a profile's frames of one class, at one speed limit."""
    found = encounters(objects, time, distance, good, stopping_distance(speed, settings), tracker_of(settings))
    return _figures(found, speed, settings, None)


def _figures(found: Encounters, speed: float, settings: Settings, km: float | None) -> Figures:
    return {"speed_limit": speed} | Risk.of(found.outcome, found.judged_at).figures(settings.risk.late_share, km)


def risk_table(names: Sequence[str], rows: Iterable[tuple[Sequence[str], Figures]], settings: Settings) -> TextTable:
    """Each row has cells under the titles `names`, and its figures. A column that no row can fill is left out."""
    rows = list(rows)
    cells = [_cells(figures, settings.risk.late_share) for _, figures in rows]
    titles = [title for title in (cells or [{}])[0] if any(each[title] != NONE for each in cells)]
    filled = [[*named, *map(each.__getitem__, titles)] for (named, _), each in zip(rows, cells, strict=True)]
    return TextTable([*names, *titles], filled, len(names))


def risk_note(settings: Settings) -> str:
    """What the table's figures mean."""
    hits, frames = tracker_of(settings)
    limit = f"{settings.risk.speed_limit:g} m/s" if settings.risk.speed_limit else "the speed limit"
    return (
        f"An object is late unless a tracker that needs {hits} good frames in {frames} holds it at the stopping "
        f"distance of {limit}. The bounds are 95 % upper bounds, over all objects in view."
    )


def _cells(figures: Figures, wanted: float) -> dict[str, str]:
    def cell(key: str, form: str, factor: float = 1) -> str:
        return NONE if figures.get(key) is None else form.format(factor * figures[key])

    if figures["more_encounters"] is None:
        more = "never, at this share" if figures["judged"] else NONE
    elif not figures["more_encounters"]:
        more = "shown"
    else:
        more = cell("more_km", "{:,.1f} km more") if figures["km"] else cell("more_encounters", "{:,} objects more")
    return {
        "limit (m/s)": cell("speed_limit", "{:.1f}"),
        "judged": cell("judged", "{:,}"),
        "late": cell("late", "{:,}"),
        "share": cell("late_share", "{:.1f} %", 100),
        "at most": cell("late_share_bound", "{:.1f} %", 100),
        "in 100 km": cell("late_per_100_km", "{:,.0f}"),
        "at most in 100 km": cell("late_per_100_km_bound", "{:,.0f}"),
        f"to show {100 * wanted:g} %": more,
    }
