"""Each fault, change and sharp drop of a drive with what led to it, as the `incidents` of summary.json."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from pcd_ros.envelope.types import Status
from pcd_ros.outputs.history import History
from pcd_ros.outputs.topics import ENVELOPE_RATE
from pcd_ros.report.planner import alike, runs_of, sharp_drops
from pcd_ros.samples import Samples

SETTLING = ENVELOPE_RATE  # ticks; a drop this close to a fault or a change is that same incident
RECOVERED = 0.9  # of the speed limit before
LEAD_UP = 7.0  # s before an incident in which misses count as its cause; a change can take that long to show
EARLIER = 2.0  # s before an incident that no object caused, for a picture of how things were
NOTICED_WITHIN = 0.5  # s from a fault's beginning
SAME_PLACE = 3.0  # m
MOST_OBJECTS = 5
MOST_CAUSES = 3  # of a fault whose cause changes while it lasts


class _Onset(NamedTuple):
    tick: int
    kind: str  # fault, change or drop
    end: int | None = None  # the tick after a fault
    cause: str = ""  # of a fault
    camera: str = ""  # the only one that a fault affects


def find_incidents(history: History, failed: Samples) -> list[dict[str, Any]]:
    """In order of time. `failed` are the samples that do not meet their braking rule."""
    faults = list(_faults(history))
    changes = [_Onset(tick + 1, "change") for tick in np.flatnonzero(np.diff(history.regime) > 0).tolist()]
    explained = np.array([each.tick for each in (*faults, *changes) if not each.camera])
    drops = [
        tick for tick in sharp_drops(history.top_speed).tolist() if not (np.abs(explained - tick) <= SETTLING).any()
    ]
    failed = failed[np.argsort(failed.time, kind="stable")]
    onsets = sorted([*faults, *changes, *(_Onset(tick, "drop") for tick in drops)], key=lambda onset: onset.tick)
    return [_incident(onset, history, failed) for onset in onsets]


def during_faults(samples: Samples, incidents: Iterable[dict[str, Any]]) -> np.ndarray:
    """(N,) bool: the samples of frames that may be blank, or whose reference boxes may be askew."""
    spoilt, by_time = np.zeros(len(samples), bool), np.argsort(samples.time)
    times = samples.time[by_time]
    for fault in (each for each in incidents if each["kind"] == "fault"):
        first, last = fault["stamps"]
        rows = by_time[times.searchsorted(first - NOTICED_WITHIN) : times.searchsorted(last)]
        spoilt[rows] |= np.isin(samples.camera[rows], fault["cameras"]) if fault["cameras"] else True
    return spoilt


def _faults(history: History) -> Iterator[_Onset]:
    """Those of the top level, and those of a camera that faces elsewhere, which only the coverage shows."""
    is_fault = history.top_status == Status.FAULT
    for first, end in runs_of(is_fault).tolist():
        yield _Onset(first, "fault", end, _cause(history.reason[first:end].tolist()))
    ticks = np.append(history.time.searchsorted([time for time, _ in history.coverage]), len(is_fault)).astype(int)
    by_camera: dict[str, np.ndarray] = {}
    for at, (_, sectors) in enumerate(history.coverage):
        for sector in sectors:
            if sector.status == Status.FAULT and sector.camera:
                if sector.camera not in by_camera:
                    by_camera[sector.camera] = np.full(len(history.coverage), "", object)
                by_camera[sector.camera][at] = sector.limited_by
    for camera, reasons in by_camera.items():
        for first, end in runs_of(reasons != "").tolist():
            if not is_fault[ticks[first:end].clip(max=len(is_fault) - 1)].all():
                tick = min(int(ticks[first]), len(is_fault) - 1)
                yield _Onset(tick, "fault", int(ticks[end]), _cause(reasons[first:end].tolist()), camera)


def _cause(reasons: list[str]) -> str:
    return "; then ".join(list(alike(reasons))[:MOST_CAUSES])


def _incident(onset: _Onset, history: History, failed: Samples) -> dict[str, Any]:
    tick, limit, earlier = onset.tick, history.top_speed, max(onset.tick - SETTLING, 0)
    before = earlier + int(limit[earlier : tick + 1].argmax())
    lowest = tick + int(limit[tick : tick + SETTLING + 1].argmin())
    end = onset.end or _recovery(limit, lowest, RECOVERED * limit[before])
    cause = onset.cause or history.reason[lowest if onset.kind == "drop" else tick]
    cameras = [name for name in history.stamps if name == onset.camera or not onset.camera]
    stamps = np.array([history.stamps[name][[tick, min(end, len(limit) - 1)]] for name in cameras]).reshape(-1, 2)
    first, last = (float(np.fmax.reduce(each, initial=0)) for each in stamps.T)
    culprits = failed[:0] if onset.end else _culprits(failed, first, cause, history.top_range[before] or np.inf)
    objects = _objects(culprits, first, history.top_range[lowest])
    camera = next((name for name in cameras if name in cause), [*cameras, ""][0])
    return {
        "kind": onset.kind,
        "time": float(history.time[tick]),
        "end": float(history.time[end]) if end < len(limit) else None,
        "cause": cause,
        "cameras": [onset.camera] if onset.camera else [],
        "stamps": [first, last],
        "assured_range": history.top_range[[before, lowest]].round(2).tolist(),
        "max_speed": limit[[before, lowest]].round(2).tolist(),
        "speed": None if np.isnan(history.speed[tick]) else round(float(history.speed[tick]), 2),
        "objects": objects,
        "frames": _frames(
            culprits[culprits.track == objects[0]["track"]] if objects else culprits, history, tick, camera
        ),
    }


def _recovery(limit: np.ndarray, tick: int, level: float) -> int:
    """The first tick from `tick` on with the limit at `level` again, or the number of ticks."""
    back = limit[tick:] >= level
    return tick + int(back.argmax()) if back.any() else len(limit)


def _culprits(failed: Samples, stamp: float, cause: str, reach: float) -> Samples:
    """The recent failures within the range that was lost, of the class that the cause names if there are any."""
    recent = failed[slice(*failed.time.searchsorted([stamp - LEAD_UP, stamp], "right"))]
    recent = recent[recent.distance <= reach]
    named = recent.of_class(cause.partition(": ")[0])
    return named if len(named) else recent


def _objects(culprits: Samples, stamp: float, fell_to: float) -> list[dict[str, Any]]:
    """First one that was failing just then at the distance to which the range fell; then by their poor frames."""
    tracks, track, frames = np.unique(culprits.track, return_inverse=True, return_counts=True)
    is_there = (culprits.time > stamp - NOTICED_WITHIN) & (np.abs(culprits.distance - fell_to) < SAME_PLACE)
    order = np.lexsort((np.bincount(track, culprits.distance) / frames, -frames, np.bincount(track, is_there) == 0))
    return [
        {
            "track": int(each.track[0]),
            "class": str(each.class_name[-1]),
            "near": round(float(each.distance.min()), 1),
            "far": round(float(each.distance.max()), 1),
            "frames": len(each),
            "quality": round(float(each.quality.mean()), 2),
        }
        for each in (culprits[culprits.track == each] for each in tracks[order[:MOST_OBJECTS]])
    ]


def _frames(worst: Samples, history: History, tick: int, camera: str) -> list[dict[str, Any]]:
    """The first and the last failure of the worst object; without one, the camera before and at the incident."""
    if len(worst):
        frames = [(str(worst.camera[row]), float(worst.time[row])) for row in (0, -1)]
    else:
        stamps = history.stamps.get(camera, np.full(tick + 1, np.nan))
        frames = [(camera, float(stamps[at])) for at in (max(tick - round(EARLIER * ENVELOPE_RATE), 0), tick)]
    return [{"camera": camera, "stamp": stamp} for camera, stamp in dict.fromkeys(frames) if not np.isnan(stamp)]
