"""A replay's folder read back, whichever release wrote it."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from pcd_ros.errors import InputError, one_line
from pcd_ros.recordings.tables import read_samples
from pcd_ros.samples import Samples
from pcd_ros.settings import Settings
from pcd_ros.tools.replay.folder import GHOSTS, SAMPLES, SUMMARY, read_summary
from pcd_ros.tools.replay.ghost_table import Ghosts


def require_summary(folder: Path) -> dict[str, Any]:
    """The summary of one drive."""
    if not (summary := read_summary(folder)):
        raise InputError(f"{folder} is not the output folder of `pcd replay`: it has no {SUMMARY} of one")
    if "drives" in summary:
        raise InputError(f"{folder} holds a fleet; name the folder of one drive inside it")
    return summary


def read_finished(folder: Path) -> tuple[dict[str, Any], Samples]:
    """The summary and the samples of one drive."""
    summary = require_summary(folder)
    samples = read_samples(folder / SAMPLES)
    if len(samples) < summary["samples"]:
        raise InputError(
            f"{folder / SAMPLES} is cut off: it has {len(samples):,} of the replay's {summary['samples']:,} samples"
        )
    if "cameras" not in summary and (cameras := cameras_of(summary)):
        samples = replace(samples, camera=np.full(len(samples), cameras[0]["name"]))
    return summary, samples


def read_ghosts(folder: Path, summary: dict[str, Any]) -> Ghosts | None:
    """None for the replay of a table, and for one by a release that looked for none."""
    if not summary.get("ghosts"):
        return None
    ghosts, frames = Ghosts.read(folder / GHOSTS), summary["ghosts"]["frames"]
    if len(ghosts) < frames:
        raise InputError(f"{folder / GHOSTS} is cut off: it has {len(ghosts):,} of the replay's {frames:,} rows")
    return ghosts


def detectors_of(summary: dict[str, Any]) -> list[str]:
    """The detectors under test, as the `camera` of their rows names them."""
    return summary.get("detectors_3d") or [camera["name"] for camera in cameras_of(summary)]


def km_of(summary: dict[str, Any] | None) -> float | None:
    """How far the vehicle drove, where that is known."""
    return (summary or {}).get("planner", {}).get("km")


def input_of(summary: dict[str, Any]) -> Path:
    """What was replayed. The first release kept the path only as it was typed."""
    return Path(summary.get("input_path", summary["input"]))


def cameras_of(summary: dict[str, Any]) -> list[dict[str, str]]:
    """Each camera's `name` and its `image`, `camera_info` and `detections` topics."""
    if "cameras" in summary:
        return summary["cameras"]
    topic = {role: topic for topic, role in summary["topics"].items()}  # all that the first release kept
    if "image" not in topic:
        return []
    known = {role: topic.get(role, "") for role in ("image", "camera_info", "detections")}
    return [{"name": topic["image"], **known}]


def settings_of(summary: dict[str, Any]) -> Settings:
    """The settings that a replay ran with."""
    try:
        return Settings.model_validate(summary["provenance"]["settings"])
    except ValidationError as error:
        raise InputError(f"the settings in {SUMMARY} cannot be read: {one_line(error)}") from None
