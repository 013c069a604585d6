"""Which frames to export: a few varied ones of each object that was detected badly."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pcd_ros import boxes
from pcd_ros.errors import InputError
from pcd_ros.samples import Samples
from pcd_ros.settings import Settings
from pcd_ros.tools.replay.ghost_table import Ghosts
from pcd_ros.tools.report.parts import fails_braking

APART = 0.5  # s between two frames of one object
SAME_VIEW = 0.5  # IoU of an object's boxes in two frames; above it the second would teach nothing new
QUALITY_STEP = 0.1  # within it two detections are equally bad, and the nearer object matters more


@dataclass(frozen=True)
class Wanted:
    """Which samples count as failures."""

    classes: Sequence[str] = ()  # all, if empty
    near: float = 0.0  # m
    far: float = math.inf
    quality: float | None = None  # at most this; by default that of the class's braking rule


def failures(samples: Samples, wanted: Wanted, settings: Settings) -> np.ndarray:
    """(N,) bool: the misses and poor detections that pass the filters."""
    classes = [settings.class_of(name) for name in wanted.classes]
    if "" in classes:
        raise InputError(
            f"the replay has no class {wanted.classes[classes.index('')]}, only {', '.join(settings.classes)}"
        )
    if wanted.near > wanted.far:
        raise InputError("--min-distance is beyond --max-distance")
    failed = fails_braking(samples, settings) if wanted.quality is None else samples.quality <= wanted.quality
    failed &= np.isin(samples.class_name, classes or list(settings.classes))
    return failed & (wanted.near <= samples.distance) & (samples.distance <= wanted.far) & (boxes.area(samples.box) > 0)


def as_failures(ghosts: Ghosts) -> Samples:
    """Each as a failed row with its own box. The more confident a ghost is, the worse."""
    rows = Samples.of(
        np.hypot(ghosts.x, ghosts.y),
        0.0,
        ghosts.confidence,
        time=ghosts.time,
        track=ghosts.number,
        class_name=ghosts.class_name,
        box=ghosts.box,
        camera=ghosts.camera,
    )
    return replace(rows, quality=1 - ghosts.confidence)


def varied_frames(failed: Samples, per_object: int) -> Iterator[tuple[str, float]]:
    """The camera and stamp of frames, the worst and nearest first. Every object gets one before any gets a second.

    A frame counts for every failed object in it, so that a row of missed cars does not fill the set with one scene.
    """
    if not len(failed):
        return
    # A row that is no evidence may be half hidden, or an object that the reference was never sure of.
    failed = failed[np.lexsort((failed.time, failed.distance, failed.quality // QUALITY_STEP, ~failed.evidence))]
    track = np.unique(failed.track, return_inverse=True)[1]
    left = np.split(np.argsort(track, kind="stable"), np.bincount(track).cumsum()[:-1])  # each object's, best first
    shown = np.zeros(len(left), int)
    by_time = np.argsort(failed.time)
    times = failed.time[by_time]
    for turn in range(per_object):
        for each in sorted((each for each, rows in enumerate(left) if len(rows)), key=lambda each: left[each][0]):
            if shown[each] > turn or not len(left[each]):
                continue
            camera, stamp = str(failed.camera[left[each][0]]), float(failed.time[left[each][0]])
            yield camera, stamp
            then = by_time[times.searchsorted(stamp) : times.searchsorted(stamp, "right")]
            for row in then[failed.camera[then] == camera]:
                shown[track[row]] += 1
                left[track[row]] = _unlike(failed, left[track[row]], row)


def _unlike(samples: Samples, rows: np.ndarray, row: int) -> np.ndarray:
    """Those of one object's `rows` that show it differently from `row`."""
    same_view = boxes.iou(samples.box[[row]], samples.box[rows])[0] > SAME_VIEW
    alike = same_view | (np.abs(samples.time[rows] - samples.time[row]) < APART)
    return rows[~(alike & (samples.camera[rows] == samples.camera[row]))]
