"""The drives of a profile: their order and names, and leaving drives or objects out."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta, timezone

import numpy as np

from pcd_ros.envelope.evidence.places import without_earlier_visits
from pcd_ros.envelope.evidence.rows import DRIVE, KEYS, OBJECT, key_of
from pcd_ros.envelope.profile.stored import Profile, pool
from pcd_ros.errors import InputError
from pcd_ros.samples import Samples

LATEST_STAMP = 2.0**32  # s; that of a ROS message


def number_of_drive(first: Samples, profile: Profile) -> float:
    """The second of its first samples, or one after the drives of its profile, with a fraction that is its own."""
    second = math.floor(np.nan_to_num(first.time[0]).clip(1, LATEST_STAMP))
    own = key_of(" ".join(f"{value:.3f}" for value in (*first.time, *first.distance, *first.quality)))
    return max(second, math.floor(max(profile.drives, default=0)) + 1) + own / KEYS


def as_drive(profile: Profile, number: float, name: str = "") -> Profile:
    """With all its objects in one drive, which is named by its time unless it has a name."""

    def numbered(evidence: np.ndarray) -> np.ndarray:
        evidence = evidence.copy()
        evidence[DRIVE] = number
        return without_earlier_visits(evidence)

    return replace(profile.with_evidence(numbered), drives={number: name or time_in_words(number)})


def time_in_words(stamp: float) -> str:
    """In UTC, unless the clock began with the drive."""
    if stamp < timedelta(days=365).total_seconds():
        return f"{stamp:.1f} s"
    return f"{datetime.fromtimestamp(stamp, timezone.utc):%Y-%m-%d %H:%M:%S} UTC"


def drive_id(number: float) -> str:
    """What a user calls a drive."""
    return f"{key_of(repr(float(number))):012x}"[:6]


def object_id(key: float) -> str:
    """What a user calls an object."""
    return f"{int(key):012x}"


def without(profile: Profile, names: Sequence[str]) -> Profile:
    """Without these objects and drives, given by id or name. They also stay out of whatever it is pooled with."""
    heads = [stored.evidence[:, stored.starts] for _, stored in profile.classes()]
    objects = [(int(key), number) for each in heads for key, number in each[[OBJECT, DRIVE]].T.tolist()]
    left_out = dict(profile.left_out)
    for name in names:
        drives = [number for number, own in profile.drives.items() if name in (own, drive_id(number))]
        if len(drives) > 1:
            raise InputError(
                f"several drives are called {name!r}; name one by its id: {', '.join(map(drive_id, drives))}"
            )
        what = f"drive {drive_id(drives[0])} ({profile.drives[drives[0]]})" if drives else f"object {name}"
        keys = [key for key, number in objects if number in drives or object_id(key) == name]
        if not (keys or drives or what in left_out):
            raise InputError(f"the profile has no drive or object {name!r}; `pcd profile` lists them")
        left_out[what] = sorted({*keys, *left_out.get(what, ())})
    return pool([replace(profile, left_out=left_out)])
