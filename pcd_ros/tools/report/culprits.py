"""The objects behind the limit that bound in an incident."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from pcd_ros.causes import Cause, Explanation
from pcd_ros.metric.parts import Failure, rows_by_part
from pcd_ros.recordings.tables import NO_TRACK
from pcd_ros.samples import Samples

LEAD_UP = 7.0  # s before the range sank in which misses count as its cause; a change can take that long to show
LATEST_SCORING = 20.0  # s after its frame; a miss counts from when the reference is sure of the object
NOTICED_WITHIN = 0.5  # s from a fault's beginning, or from an obstacle's latest frame
SAME_PLACE = 1.0  # m between the distance of an obstacle and that of a sample of it
MOST_OBJECTS = 10
# The limits that the latest poor frames bring down. No object is behind a fault, the light, the path or the reach.
FROM_LATEST_FRAMES = (
    Cause.NOT_SHOWN,
    Cause.TOO_FEW_FARTHER,
    Cause.UNRELIABLE_FARTHER,
    Cause.UNRELIABLE_EVERYWHERE,
    Cause.CHANGE_IN_SAMPLES,
    Cause.SUSPECTED_DROP,
    Cause.DROP,
    Cause.OTHER_CLASS_DROPPED,
    Cause.UNPROVEN,
)


class Scene(NamedTuple):
    """One limit at one moment. Times are stamps of the detector."""

    limit: Explanation
    camera: str  # empty in a table, whose rows all count
    began: float  # when the range began to sink
    stamp: float
    reach: float  # m within which a failure is unusual


def culprits(failed: Samples, scenes: Iterable[Scene]) -> tuple[list[dict[str, Any]], list[tuple[str, float]]]:
    """The objects of the first scene that has any, and the first and last poor frame of the worst of them.

    `failed` are the drive's samples that do not meet their braking rule, in order of time.
    """
    for scene in scenes:
        if len(rows := _behind(failed, scene)):
            objects = _objects(rows)
            worst = rows[rows.track == objects[0]["track"]]
            return objects, [(str(worst.camera[row]), float(worst.time[row])) for row in (0, -1)]
        if scene.limit.cause is Cause.MISSED_OBSTACLE:  # one that fits no class has no samples
            place = dict.fromkeys(("near", "far"), round(scene.limit.fact("distance"), 1))
            return [{"track": NO_TRACK, "class": "obstacle", **place, "frames": 0, "quality": 0.0}], []
    return [], []


def _behind(failed: Samples, scene: Scene) -> Samples:
    limit = scene.limit
    if failure := limit.fact("failure"):
        rows = _in_part(_between(failed, scene, failure.since), failure)
    elif limit.cause is Cause.MISSED_OBSTACLE:
        now = _between(failed, scene, scene.stamp - NOTICED_WITHIN)
        there = now.track[np.abs(now.distance - limit.fact("distance")) < SAME_PLACE]
        recent = _between(failed, scene, scene.stamp - LEAD_UP)
        return recent[np.isin(recent.track, there)]
    elif limit.cause in FROM_LATEST_FRAMES and not limit.change:
        rows = _between(failed, scene, scene.began - LEAD_UP - LATEST_SCORING)
        rows = rows[(rows.scored_at >= scene.began - LEAD_UP) & (rows.distance <= scene.reach)]
    else:
        return failed[:0]
    named = rows.of_class(limit.fact("other") or limit.class_name)
    return named if len(named) else rows  # a sector that is blind for one class limits the others too


def _between(failed: Samples, scene: Scene, first: float) -> Samples:
    rows = failed[failed.time.searchsorted(first) : failed.time.searchsorted(scene.stamp, "right")]
    return rows[rows.camera == scene.camera] if scene.camera else rows


def _in_part(rows: Samples, failure: Failure) -> Samples:
    part, rows = failure.part, rows[rows.evidence]
    if part.kind == "distance":
        return rows[(part.low <= rows.distance) & (rows.distance <= part.high)]
    return rows[rows_by_part(rows.bearing, rows.height).get(part, np.zeros(0, int))]


def _objects(rows: Samples) -> list[dict[str, Any]]:
    """By their number of poor frames, and then the nearest first."""
    tracks, track, frames = np.unique(rows.track, return_inverse=True, return_counts=True)
    order = np.lexsort((np.bincount(track, rows.distance) / frames, -frames))
    return [
        {
            "track": int(each.track[0]),
            "class": str(each.class_name[-1]),
            "near": round(float(each.distance.min()), 1),
            "far": round(float(each.distance.max()), 1),
            "frames": len(each),
            "quality": round(float(each.quality.mean()), 2),
        }
        for each in (rows[rows.track == each] for each in tracks[order[:MOST_OBJECTS]])
    ]
