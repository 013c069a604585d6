"""Each incident of a drive with what led to it, as the `incidents` of summary.json."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from pcd_ros.causes import Cause, Explanation, summarised
from pcd_ros.envelope.braking import STANDING
from pcd_ros.envelope.types import TOP_RULE, Status
from pcd_ros.outputs.history import History
from pcd_ros.outputs.topics import ENVELOPE_RATE
from pcd_ros.samples import Samples
from pcd_ros.tools.report.culprits import NOTICED_WITHIN, Scene, culprits
from pcd_ros.tools.report.falls import falls
from pcd_ros.tools.report.onsets import Descent, Onset, changes, descents, facing_camera
from pcd_ros.tools.report.planner import stops

RECOVERED = 0.9  # of the speed limit before
EARLIER = 2 * ENVELOPE_RATE  # ticks before an incident that no object caused, for a picture of how things were
MOST_CAUSES = 3  # of an incident whose cause changes while it lasts


def find_incidents(history: History, failed: Samples) -> list[dict[str, Any]]:
    """In order of time. `failed` are the samples that do not meet their braking rule."""
    failed = failed[np.argsort(failed.time, kind="stable")]
    fell, stopped = np.zeros((2, len(history.time)), bool)
    fell[[fall.tick for fall in falls(history.top_range)]] = stopped[stops(history)[:, 0]] = True
    return [_incident(descent, history, failed, fell, stopped) for descent in descents(history)]


def changes_by_tick(history: History) -> dict[int, str]:
    """What changed at each change of regime, in a few words."""
    found = {}
    for onset in changes(history):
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


def _first_explanation(onset: Onset, history: History) -> Explanation:
    return onset.explanations[0] if onset.explanations else history.explanation[onset.tick]


def _is_in_the_samples(onset: Onset, history: History) -> bool:
    """Whether it is a change that the image did not show."""
    is_change = onset.kind == "change" and (bool(onset.camera) or history.top_status[onset.tick] == Status.CHANGED)
    return is_change and not _first_explanation(onset, history).change


def _recovery(limit: np.ndarray, tick: int, level: float) -> int:
    """The first tick from `tick` on with the limit at `level` again, or the number of ticks."""
    back = limit[tick:] >= level
    return tick + int(back.argmax()) if back.any() else len(limit)


def _incident(
    descent: Descent, history: History, failed: Samples, fell: np.ndarray, stopped: np.ndarray
) -> dict[str, Any]:
    (onset, highest, lowest), limit = descent, history.top_speed
    end = onset.end or _recovery(limit, lowest, max(RECOVERED * limit[highest], STANDING * (onset.kind == "drop")))
    camera = onset.camera or facing_camera(history, onset.tick)
    stamps = history.stamps.get(camera, np.full(len(limit), np.nan))
    sinking = [onset.tick, *(onset.tick + 1 + np.flatnonzero(np.diff(history.top_range[onset.tick : lowest + 1]) < 0))]
    causes = list(summarised(onset.explanations or [history.explanation[at] for at in sinking]))[:MOST_CAUSES]
    if _is_in_the_samples(onset, history):
        causes.insert(0, Cause.CHANGE_IN_SAMPLES.given().sentence)
    objects, frames = ([], []) if onset.end else culprits(failed, _scenes(descent, history, camera, stamps))
    pictured = [at for at in (max(onset.tick - EARLIER, 0), onset.tick) if not np.isnan(stamps[at])]
    frames = frames or [(camera, float(stamps[at])) for at in pictured]
    holds_vehicle = limit[highest] >= STANDING > limit[lowest] or stopped[onset.tick : lowest + 1].any()
    return {
        "kind": onset.kind,
        "stop": not onset.camera and bool(holds_vehicle),
        "fall": bool(fell[highest + 1 : lowest + 1].any()),
        "began": float(history.time[highest]),
        "time": float(history.time[onset.tick]),
        "end": float(history.time[end]) if end < len(limit) else None,
        "cause": "; then ".join(causes),
        "cameras": [onset.camera] if onset.camera else [],
        "stamps": np.nan_to_num(stamps[[onset.tick, min(end, len(limit) - 1)]]).tolist(),
        "assured_range": history.top_range[[highest, lowest]].round(2).tolist(),
        "max_speed": limit[[highest, lowest]].round(2).tolist(),
        "speed": None if np.isnan(history.speed[onset.tick]) else round(float(history.speed[onset.tick]), 2),
        "objects": objects,
        "frames": [{"camera": camera, "stamp": stamp} for camera, stamp in dict.fromkeys(frames)],
    }


def _scenes(descent: Descent, history: History, camera: str, stamps: np.ndarray) -> list[Scene]:
    """The limit that bound at the lowest point, and then the one at the onset."""
    onset, highest, lowest = descent
    # Without a range to lose, failures are unusual only where the detector had been good.
    braking = [at for at, (_, rule) in enumerate(history.names) if rule == TOP_RULE]
    before = max(onset.tick - ENVELOPE_RATE, 0)
    reach = (not onset.camera and history.top_range[highest]) or history.pcd[before, braking].max() or np.inf
    began = float(np.nan_to_num(stamps[highest]))
    limits = [(at, _first_explanation(onset._replace(tick=at), history)) for at in (lowest, onset.tick)]
    if _is_in_the_samples(onset, history):
        limits.append((onset.tick, replace(Cause.CHANGE_IN_SAMPLES.given(), class_name=limits[-1][1].class_name)))
    return [Scene(each, camera, began, float(np.nan_to_num(stamps[at])), reach) for at, each in limits]
