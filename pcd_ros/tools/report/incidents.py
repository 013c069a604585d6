"""Each fault, change and sharp drop of a drive with what led to it, as the `incidents` of summary.json."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pcd_ros.causes import Cause, Explanation, summarised
from pcd_ros.envelope.bearings import covers
from pcd_ros.envelope.types import Sector, Status
from pcd_ros.outputs.history import History
from pcd_ros.outputs.topics import ENVELOPE_RATE
from pcd_ros.samples import Samples
from pcd_ros.tools.report.planner import runs_of, sharp_drops

SETTLING = ENVELOPE_RATE  # ticks; a drop this close to a fault or a change is that same incident
ONE_CHANGE = 3 * ENVELOPE_RATE  # ticks within which several cameras notice the same weather
RECOVERED = 0.9  # of the speed limit before
LEAD_UP = 7.0  # s before an incident in which misses count as its cause; a change can take that long to show
LATEST_SCORING = 20.0  # s after its frame; a miss counts from when the reference is sure of the object
EARLIER = 2 * ENVELOPE_RATE  # ticks before an incident that no object caused, for a picture of how things were
NOTICED_WITHIN = 0.5  # s from a fault's beginning
SAME_PLACE = 3.0  # m
MOST_OBJECTS = 5
MOST_CAUSES = 3  # of a fault whose cause changes while it lasts


class _Onset(NamedTuple):
    tick: int
    kind: str  # fault, change or drop
    end: int | None = None  # the tick after a fault
    explanations: Sequence[Explanation] = ()  # in order of time, where that of the top level does not give the cause
    camera: str = ""  # the only one that is affected, where that faces elsewhere


def find_incidents(history: History, failed: Samples) -> list[dict[str, Any]]:
    """In order of time. `failed` are the samples that do not meet their braking rule."""
    faults, changes = list(_faults(history)), list(_changes(history))
    explained = np.array([each.tick for each in (*faults, *changes) if not each.camera])
    drops = [
        tick for tick in sharp_drops(history.top_speed).tolist() if not (np.abs(explained - tick) <= SETTLING).any()
    ]
    failed = failed[np.argsort(failed.time, kind="stable")]
    onsets = sorted([*faults, *changes, *(_Onset(tick, "drop") for tick in drops)], key=lambda onset: onset.tick)
    return [_incident(onset, history, failed) for onset in onsets]


def changes_by_tick(history: History) -> dict[int, str]:
    """What changed at each change of regime, in a few words."""
    found = {}
    for onset in _changes(history):
        explanation = _first_explanation(onset, history)
        if _is_in_the_samples(onset, history):
            explanation = Cause.CHANGE_IN_SAMPLES.given()
        elif explanation.change:
            explanation = Explanation(explanation.change)
        found[onset.tick] = replace(explanation, also=()).sentence
    return found


def during_faults(samples: Samples, incidents: Iterable[dict[str, Any]]) -> np.ndarray:
    """(N,) bool: the samples of frames that may be blank, or whose reference boxes may be askew."""
    is_faulty, by_time = np.zeros(len(samples), bool), np.argsort(samples.time)
    times = samples.time[by_time]
    for fault in (each for each in incidents if each["kind"] == "fault"):
        first, last = fault["stamps"]
        rows = by_time[times.searchsorted(first - NOTICED_WITHIN) : times.searchsorted(last)]
        is_faulty[rows] |= np.isin(samples.camera[rows], fault["cameras"]) if fault["cameras"] else True
    return is_faulty


def _faults(history: History) -> Iterator[_Onset]:
    """Those of the top level, and those of a camera that faces elsewhere, which only the coverage shows."""
    is_fault = history.top_status == Status.FAULT
    for first, end in runs_of(is_fault).tolist():
        yield _Onset(first, "fault", end, history.explanation[first:end])
    ticks = np.append(history.time.searchsorted([time for time, _ in history.coverage]), len(is_fault)).astype(int)
    by_camera: dict[str, dict[int, Explanation]] = {}
    for at, (_, sectors) in enumerate(history.coverage):
        for sector in sectors:
            if sector.status == Status.FAULT and sector.camera and sector.explanation:
                by_camera.setdefault(sector.camera, {})[at] = sector.explanation
    for camera, faults in by_camera.items():
        for first, end in runs_of(np.isin(np.arange(len(history.coverage)), list(faults))).tolist():
            if not is_fault[ticks[first:end].clip(max=len(is_fault) - 1)].all():
                tick = min(int(ticks[first]), len(is_fault) - 1)
                yield _Onset(tick, "fault", int(ticks[end]), [faults[at] for at in range(first, end)], camera)


def _changes(history: History) -> Iterator[_Onset]:
    """The regime counts the changes of all cameras. Those that come together are one incident."""
    last = -math.inf
    for tick in (np.flatnonzero(np.diff(history.regime) > 0) + 1).tolist():
        if tick - last > ONE_CHANGE or history.top_status[tick] != history.top_status[tick - 1]:
            before, after = (_coverage_at(history, at) for at in (tick - ENVELOPE_RATE, tick))
            known = {each.camera for each in before if each.status == Status.CHANGED}
            known.add(_facing_camera(history, tick))
            side = next((each for each in after if each.status == Status.CHANGED and each.camera not in known), None)
            if side and side.explanation and not _begins_at_the_top(history, tick):
                yield _Onset(tick, "change", None, [replace(side.explanation, class_name=side.class_name)], side.camera)
            else:
                yield _Onset(tick, "change")
            last = tick


def _begins_at_the_top(history: History, tick: int) -> bool:
    was, now = history.top_status[tick - 1 : tick + 1]
    return bool(now == Status.CHANGED != was) or bool(history.explanation[tick].change and now == Status.PRIOR)


def _first_explanation(onset: _Onset, history: History) -> Explanation:
    return onset.explanations[0] if onset.explanations else history.explanation[onset.tick]


def _is_in_the_samples(onset: _Onset, history: History) -> bool:
    """Whether it is a change that the image did not show."""
    is_change = onset.kind == "change" and (bool(onset.camera) or history.top_status[onset.tick] == Status.CHANGED)
    return is_change and not _first_explanation(onset, history).change


def _coverage_at(history: History, tick: int) -> tuple[Sector, ...]:
    """The first coverage from a tick on, or the last one."""
    at = bisect_left(history.coverage, history.time[max(tick, 0)], key=lambda entry: entry[0])
    return history.coverage[min(at, len(history.coverage) - 1)][1]


def _facing_camera(history: History, tick: int) -> str:
    """The camera that gave the top level its range."""
    around = _coverage_at(history, tick)
    facing = (each.camera for each in around if covers((each.right, each.left), history.facing[tick]))
    return next((name for name in (*facing, *history.stamps) if name in history.stamps), "")


def _incident(onset: _Onset, history: History, failed: Samples) -> dict[str, Any]:
    tick, limit, earlier = onset.tick, history.top_speed, max(onset.tick - SETTLING, 0)
    before = earlier + int(limit[earlier : tick + 1].argmax())
    lowest = tick + int(limit[tick : tick + SETTLING + 1].argmin())
    end = onset.end or _recovery(limit, lowest, RECOVERED * limit[before])
    explanations = onset.explanations or [history.explanation[lowest if onset.kind == "drop" else tick]]
    camera = onset.camera or _facing_camera(history, tick)
    stamps = history.stamps.get(camera, np.full(len(limit), np.nan))
    first, last = np.nan_to_num(stamps[[tick, min(end, len(limit) - 1)]]).tolist()
    # Without a range to lose, failures are unusual only where the detector had been good.
    braking = [at for at, (_, rule) in enumerate(history.names) if rule == "braking"]
    reach = (not onset.camera and history.top_range[before]) or history.pcd[earlier, braking].max()
    if onset.end or explanations[0].change:  # no object causes a fault, or a change of the light, the air or the lens
        culprits = failed[:0]
    else:
        culprits = _culprits(failed, camera, first, explanations[0].class_name, reach)
    objects = _objects(culprits, first, history.top_range[lowest])
    if objects:
        worst = culprits[culprits.track == objects[0]["track"]]
        frames = [(str(worst.camera[row]), float(worst.time[row])) for row in (0, -1)]
    else:
        frames = [(camera, float(stamps[at])) for at in (max(tick - EARLIER, 0), tick) if not np.isnan(stamps[at])]
    causes = list(summarised(explanations))[:MOST_CAUSES]
    if _is_in_the_samples(onset, history):
        causes.insert(0, Cause.CHANGE_IN_SAMPLES.given().sentence)
    return {
        "kind": onset.kind,
        "time": float(history.time[tick]),
        "end": float(history.time[end]) if end < len(limit) else None,
        "cause": "; then ".join(causes),
        "cameras": [onset.camera] if onset.camera else [],
        "stamps": [first, last],
        "assured_range": history.top_range[[before, lowest]].round(2).tolist(),
        "max_speed": limit[[before, lowest]].round(2).tolist(),
        "speed": None if np.isnan(history.speed[tick]) else round(float(history.speed[tick]), 2),
        "objects": objects,
        "frames": [{"camera": camera, "stamp": stamp} for camera, stamp in dict.fromkeys(frames)],
    }


def _recovery(limit: np.ndarray, tick: int, level: float) -> int:
    """The first tick from `tick` on with the limit at `level` again, or the number of ticks."""
    back = limit[tick:] >= level
    return tick + int(back.argmax()) if back.any() else len(limit)


def _culprits(failed: Samples, camera: str, stamp: float, class_name: str, reach: float) -> Samples:
    """One camera's recent failures within the range that was lost; of this class, if it has any."""
    recent = failed[slice(*failed.time.searchsorted([stamp - LEAD_UP - LATEST_SCORING, stamp], "right"))]
    recent = recent[recent.scored_at >= stamp - LEAD_UP]
    recent = recent[(recent.distance <= reach) & ((recent.camera == camera) | (not camera))]
    named = recent.of_class(class_name)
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
