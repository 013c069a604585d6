"""A fleet's drives compared and pooled."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pcd_ros.envelope import profile
from pcd_ros.metric.risk import Risk
from pcd_ros.recordings.results import staged
from pcd_ros.recordings.tables import read_samples, write_samples
from pcd_ros.samples import Samples
from pcd_ros.scoring.types import WGS84
from pcd_ros.tools.replay.fleet import FleetDrive
from pcd_ros.tools.replay.folder import (
    EVIDENCE,
    FLEET_OUTPUTS,
    FORMAT,
    PLACES,
    POOLED,
    REPORT,
    ROUTE,
    SAMPLES,
    move_aside,
    write_summary,
)
from pcd_ros.tools.replay.summary import assessments, class_results
from pcd_ros.tools.report.fleet import fleet_page
from pcd_ros.tools.report.poor_places import comparable, place_pins, poor_places
from pcd_ros.tools.report.route import Route, write_geojson


def pool(drives: Sequence[FleetDrive], out: Path) -> dict[str, Any]:
    """Write the fleet's pooled samples, summary and page, and return the summary."""
    parts = {drive.name: read_samples(drive.job.out / SAMPLES) for drive in drives if drive.summary}
    samples = _with_distinct_tracks(list(parts.values()))
    settings = drives[0].job.settings
    measured = assessments(samples, settings, not any(drive.job.is_table for drive in drives))
    routes = {
        each.name: Route.read(path) for each in drives if each.summary and (path := each.job.out / ROUTE).exists()
    }
    shared = comparable({name: route for name, route in routes.items() if route})
    places = poor_places(shared)
    summary: dict[str, Any] = {
        "format": FORMAT,
        "drives": [_entry(drive) for drive in drives],
        "samples": len(samples),
        "classes": class_results(samples, measured),
        "encounters": _pooled_risks([each.summary for each in drives if each.summary], settings.risk.late_share),
        "poor_places": places,
        "warnings": [f"{each.name}: {text}" for each in drives if each.summary for text in each.summary["warnings"]],
    }
    page = fleet_page(summary, samples, measured, parts, list(shared.values()), settings)
    with staged(out, FLEET_OUTPUTS) as folder:
        if places and places[0]["frame"] == WGS84:
            write_geojson(folder / PLACES, None, place_pins(places))
        write_samples(folder / POOLED, samples)
        (folder / REPORT).write_text(page, encoding="utf-8")
        summary["warnings"] += move_aside(out, FLEET_OUTPUTS)
        write_summary(folder, summary)
    return summary


def save_pooled_profile(drives: Sequence[FleetDrive], path: Path) -> None:
    """Save the evidence of all finished drives, added to the profile that they started from."""
    files = [each.job.out / EVIDENCE for each in drives if each.summary]
    if start := drives[0].job.settings.envelope.profile:
        files.append(Path(start))
    profile.save_profile(profile.pool(map(profile.load_profile, files)), path)


def _with_distinct_tracks(parts: Sequence[Samples]) -> Samples:
    """Track 7 of one drive is not track 7 of another."""
    renumbered, first_free = [], 0
    for part in parts:
        ids, track = np.unique(part.track, return_inverse=True)
        renumbered.append(replace(part, track=track + first_free))
        first_free += len(ids)
    return Samples.join(renumbered)


def _pooled_risks(summaries: Sequence[dict[str, Any]], wanted: float) -> list[dict[str, Any]]:
    """A drive that met none of a class still adds its kilometres."""
    counts: dict[tuple[str, str], list[Risk]] = {}
    km: dict[str, list[float | None]] = {}
    for entry in (entry for summary in summaries for entry in summary["encounters"]):
        counts.setdefault((entry["camera"], entry["class"]), []).append(Risk(*map(entry.__getitem__, Risk._fields)))
        if not entry["class"] and (entry["km"] or entry["judged"]):
            km.setdefault(entry["camera"], []).append(entry["km"])
    total = {camera: None if None in each else sum(filter(None, each)) for camera, each in km.items()}
    return [
        {"camera": camera, "class": name} | Risk.pooled(each).figures(wanted, total.get(camera))
        for (camera, name), each in counts.items()
    ]


def _entry(drive: FleetDrive) -> dict[str, Any]:
    entry = {"name": drive.name, "input": str(drive.job.path), "error": drive.error, "reused": drive.reused}
    if drive.summary:
        entry |= {
            key: drive.summary[key] for key in ("start", "end", "classes", "checks", "warnings", "planner", "cost")
        }
        entry["faults"] = sum(incident["kind"] == "fault" for incident in drive.summary["incidents"])
        ghosts = drive.summary["ghosts"]
        entry["ghosts"] = ghosts and {key: ghosts[key] for key in ("ghosts", "braking", "per_km", "per_hour")}
        entry["status_share"] = drive.summary["envelope"]["status_share"]
    return entry
