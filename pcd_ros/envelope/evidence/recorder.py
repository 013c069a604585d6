"""From a drive's samples to evidence."""

from __future__ import annotations

from collections import OrderedDict

import numpy as np

from pcd_ros.envelope.evidence.places import Trail
from pcd_ros.envelope.evidence.rows import NO_LIVE_EVIDENCE, THIS_DRIVE, key_of
from pcd_ros.metric.objects import REMEMBERED_TRACKS
from pcd_ros.samples import Samples


class Recorder:
    """For one class.

    An object's key comes from when and where it was first seen, so it is the same whenever its drive is replayed.
    """

    def __init__(self, trail: Trail) -> None:
        self.count = 0  # objects so far
        self._trail = trail
        self._known: OrderedDict[int, tuple[int, int]] = OrderedDict()  # key and serial number by track
        self._keys: set[int] = set()

    def evidence(self, samples: Samples, stamp: float, clock: float, now: float) -> np.ndarray:
        """Of samples that came `now`, with the frame that was taken at `stamp`, or `clock` on the ageing clock."""
        if not len(samples):
            return NO_LIVE_EVIDENCE
        tracks = samples.track.tolist()
        first_rows = {tracks[row]: row for row in samples.time.argsort(kind="stable")[::-1].tolist()}
        names = {track: self._name(track, samples, row) for track, row in reversed(first_rows.items())}
        key, serial = np.array([names[track] for track in tracks]).T
        taken, place = clock - np.maximum(stamp - samples.time, 0), self._trail.places_of(samples)
        measured = samples.distance, samples.quality, samples.bearing, samples.height, samples.time
        drive, arrived = np.full(len(key), THIS_DRIVE), np.full(len(key), now)
        return np.array([key, *measured, drive, place.real, place.imag, serial, taken, arrived])

    def forget_tracks(self) -> None:
        """Track ids mean other objects from here on."""
        self._known.clear()
        self._keys.clear()

    def _name(self, track: int, samples: Samples, row: int) -> tuple[int, int]:
        if track not in self._known:
            key = key_of(f"{samples.time[row]:.3f} {samples.distance[row]:.1f}")
            while key in self._keys:  # side by side
                key += 1
            self._keys.add(key)
            self._known[track] = key, self.count
            self.count += 1
            if len(self._known) > REMEMBERED_TRACKS:
                self._keys.remove(self._known.popitem(last=False)[1][0])
        self._known.move_to_end(track)
        return self._known[track]
