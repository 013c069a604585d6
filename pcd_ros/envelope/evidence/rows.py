"""Evidence: the frames of objects, in the one form that the live model, a profile and a fleet share."""

from __future__ import annotations

import hashlib
from collections import OrderedDict

import numpy as np

from pcd_ros.metric.objects import REMEMBERED_TRACKS
from pcd_ros.metric.parts import SECTORS, sector_of
from pcd_ros.metric.tally import cell_of
from pcd_ros.samples import Samples

FARTHEST = 300.0  # m; farther samples share the last cell
CELLS = 128  # 1.2 m wide at 20 m and 2.4 m at 80 m
FRAMES_PER_VISIT = 3  # kept of one object in one cell and sector; more add next to nothing
MAX_OBJECTS = 2048  # of a class in one condition; their bound is within a few per cent of the PCD
KEYS = 2**48  # an object's key is under this, so that a float holds it

# Evidence is a (5, N) array with the first five of these rows. That of the present drive has all eight.
# OBJECT is the object's key and SERIAL its number in this drive. TIME is the frame's stamp and CLOCK the ageing clock.
OBJECT, DISTANCE, QUALITY, BEARING, HEIGHT, SERIAL, TIME, CLOCK = range(8)
NO_EVIDENCE, NO_LIVE_EVIDENCE = np.empty((5, 0)), np.empty((8, 0))


class Recorder:
    """Turns the samples of one class into evidence.

    An object's key comes from when and where it was first seen, so it is the same whenever its drive is replayed.
    """

    def __init__(self) -> None:
        self.count = 0  # objects so far
        self._known: OrderedDict[int, tuple[int, int]] = OrderedDict()  # key and serial number by track
        self._keys: set[int] = set()

    def evidence(self, samples: Samples, stamp: float, clock: float) -> np.ndarray:
        """(8, N) for samples that came with the frame that was taken at `stamp`, or `clock` on the ageing clock."""
        if not len(samples):
            return NO_LIVE_EVIDENCE
        tracks = samples.track.tolist()
        first_rows = {tracks[row]: row for row in samples.time.argsort(kind="stable")[::-1].tolist()}
        names = {track: self._name(track, samples, row) for track, row in reversed(first_rows.items())}
        key, serial = np.array([names[track] for track in tracks]).T
        taken = clock - np.maximum(stamp - samples.time, 0)
        measured = samples.distance, samples.quality, samples.bearing, samples.height
        return np.array([key, *measured, serial, samples.time, taken])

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


def key_of(description: str) -> int:
    """An object's key. Keys are evenly spread, so the lowest are a fair sample."""
    return int.from_bytes(hashlib.sha256(description.encode()).digest(), "big") % KEYS


def is_evidence(samples: Samples) -> np.ndarray:
    """(N,) bool: the samples that are marked as evidence, and whose numbers make sense."""
    is_finite = np.isfinite(samples.time + samples.distance + samples.quality + samples.height)
    return samples.evidence & is_finite & (samples.distance >= 0)


def select(evidence: np.ndarray, keep: np.ndarray) -> np.ndarray:
    """The samples marked in (N,) `keep`."""
    return evidence if keep.all() else evidence.compress(keep, axis=1)


def objects_of(evidence: np.ndarray) -> np.ndarray:
    """(N,) each sample's object, numbered from 0. It is quick where an object's samples follow each other."""
    begins = np.diff(evidence[OBJECT], prepend=-1) != 0
    return np.unique(evidence[OBJECT][begins], return_inverse=True)[1][begins.cumsum() - 1]


def count(evidence: np.ndarray) -> int:
    """The number of objects."""
    return int(objects_of(evidence).max(initial=-1)) + 1


def thinned(evidence: np.ndarray) -> np.ndarray:
    """Object by object, with a few evenly spaced frames of each visit, so that a long stay takes no room."""
    cell = objects_of(evidence) * CELLS + cell_of(evidence[DISTANCE], FARTHEST, CELLS)
    visit = cell * (SECTORS + 1) + sector_of(evidence[BEARING])
    order = visit.argsort(kind="stable")
    _, first, frames = np.unique(visit[order], return_index=True, return_counts=True)
    places = first[:, None] + frames[:, None] * (2 * np.arange(FRAMES_PER_VISIT) + 1) // (2 * FRAMES_PER_VISIT)
    return evidence.take(order[places[np.diff(places, prepend=-1) > 0]], axis=1)


def union(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The objects of both. One that is in both counts once, as the side with more of its frames has it."""
    if not (one.size and other.size):
        return one if one.size else other
    both = np.concatenate([one, other], axis=1)
    objects, is_other = objects_of(both), np.arange(both.shape[1]) >= one.shape[1]
    other_has_more = np.bincount(objects, np.where(is_other, 1, -1)) > 0
    return select(both, is_other == other_has_more[objects])


def capped(evidence: np.ndarray) -> np.ndarray:
    """At most MAX_OBJECTS. Those with the lowest keys are a fair sample, in whatever order drives were added."""
    return select(evidence, objects_of(evidence) < MAX_OBJECTS)
