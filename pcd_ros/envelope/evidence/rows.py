"""Evidence: the frames of objects, in the one form that the live model, a profile and a fleet share."""

from __future__ import annotations

import hashlib

import numpy as np

from pcd_ros.metric.parts import HEIGHTS, SECTORS, sector_of, size_of
from pcd_ros.metric.tally import begins, cell_of
from pcd_ros.samples import Samples

FARTHEST = 300.0  # m; farther samples share the last cell
CELLS = 128  # 1.2 m wide at 20 m and 2.4 m at 80 m
FRAMES_PER_VISIT = 3  # kept of one object in one cell and sector; more add next to nothing
MAX_OBJECTS = 2048  # of a class in one condition; their bound is within a few per cent of the PCD
LATEST_SHARE = 1 / 32  # of those places, for the latest objects of each size, so that a fleet cannot drown their news
KEYS = 2**48  # an object's key is under this, so that a float holds it

# Evidence is an (ROWS, N) array. OBJECT is the object's key, and TIME the frame's stamp, or NaN. DRIVE is a number that
# is higher for a later drive. EAST and NORTH are where the object stood, in a frame that lasts, or NaN.
OBJECT, DISTANCE, QUALITY, BEARING, HEIGHT, TIME, DRIVE, EAST, NORTH = range(ROWS := 9)
# That of the present drive has more: the object's number in it, the ageing clock, and the steady time of its arrival.
SERIAL, CLOCK, ARRIVED = range(ROWS, LIVE_ROWS := ROWS + 3)
NO_EVIDENCE, NO_LIVE_EVIDENCE = np.empty((ROWS, 0)), np.empty((LIVE_ROWS, 0))
THIS_DRIVE = np.inf  # until it is saved


def key_of(description: str) -> int:
    """An object's key. Keys are evenly spread, so the lowest are a fair sample."""
    return int.from_bytes(hashlib.sha256(description.encode()).digest(), "big") % KEYS


def undated(columns: np.ndarray) -> np.ndarray:
    """Evidence from the rows up to HEIGHT alone."""
    evidence = np.full((ROWS, columns.shape[1]), np.nan)
    evidence[:TIME], evidence[DRIVE] = columns, 0.0
    return evidence


def is_evidence(samples: Samples) -> np.ndarray:
    """(N,) bool: the samples that are marked as evidence, and whose numbers make sense."""
    is_finite = np.isfinite(samples.time + samples.distance + samples.quality + samples.height)
    return samples.evidence & is_finite & (samples.distance >= 0)


def select(evidence: np.ndarray, keep: np.ndarray) -> np.ndarray:
    """The samples marked in (N,) `keep`."""
    return evidence if keep.all() else evidence.compress(keep, axis=1)


def objects_of(evidence: np.ndarray) -> np.ndarray:
    """(N,) each sample's object, numbered from 0 as they first appear. It is quick where they are `in_order`."""
    is_first = begins(evidence[OBJECT])
    _, first, which = np.unique(evidence[OBJECT][is_first], return_index=True, return_inverse=True)
    return first.argsort().argsort()[which][is_first.cumsum() - 1]


def starts_of(evidence: np.ndarray) -> np.ndarray:
    """The first sample of each object, of evidence that is `in_order`."""
    return np.flatnonzero(begins(evidence[OBJECT]))


def count(evidence: np.ndarray) -> int:
    """The number of objects."""
    return len(np.unique(evidence[OBJECT, starts_of(evidence)]))


def in_order(evidence: np.ndarray) -> np.ndarray:
    """Object by object as they were met, drive after drive. An object's frames keep their order."""
    objects = objects_of(evidence)
    first = np.flatnonzero(begins(np.maximum.accumulate(objects)))
    rank = np.lexsort((evidence[OBJECT, first], np.nan_to_num(evidence[TIME, first]), evidence[DRIVE, first])).argsort()
    met = rank.astype(np.min_scalar_type(len(rank)))[objects]  # small integers sort in linear time
    return evidence if (met[1:] >= met[:-1]).all() else evidence.take(met.argsort(kind="stable"), axis=1)


def latest(evidence: np.ndarray, objects: int, starts: np.ndarray | None = None) -> np.ndarray:
    """So many of the last objects, of evidence that is `in_order`, whose `starts_of` may be known."""
    starts = starts_of(evidence) if starts is None else starts
    return evidence[:, starts[-objects:][0] :] if objects > 0 and len(starts) else evidence[:, :0]


def thinned(evidence: np.ndarray) -> np.ndarray:
    """In order, with a few evenly spaced frames of each visit, so that a long stay takes no room."""
    cell = objects_of(evidence) * CELLS + cell_of(evidence[DISTANCE], FARTHEST, CELLS)
    visit = cell * (SECTORS + 1) + sector_of(evidence[BEARING])
    order = visit.argsort(kind="stable")
    first = np.flatnonzero(begins(visit[order]))
    frames = np.diff(first, append=len(order))
    places = first[:, None] + frames[:, None] * (2 * np.arange(FRAMES_PER_VISIT) + 1) // (2 * FRAMES_PER_VISIT)
    keep = np.zeros(len(order), bool)
    keep[order[places]] = True
    return in_order(select(evidence, keep))


def union(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The objects of both, in order. One that is in both counts once, as the side with more of its frames has it."""
    both = np.concatenate([one, other], axis=1)
    objects, is_other = objects_of(both), np.arange(both.shape[1]) >= one.shape[1]
    other_has_more = np.bincount(objects, np.where(is_other, 1, -1)) > 0
    return in_order(select(both, is_other == other_has_more[objects]))


def capped(evidence: np.ndarray) -> np.ndarray:
    """At most MAX_OBJECTS of evidence that is in order: the latest of each size, and a fair sample of all.

    That sample is of those with the lowest keys, so it is the same in whatever order drives were added.
    """
    starts, spare = starts_of(evidence), int(LATEST_SHARE * MAX_OBJECTS)
    if len(starts) <= MAX_OBJECTS:
        return evidence
    keep = evidence[OBJECT, starts].argsort().argsort() < MAX_OBJECTS - spare * len(HEIGHTS)
    sizes = size_of(evidence[HEIGHT, starts])
    for size in range(len(HEIGHTS)):
        keep[np.flatnonzero(sizes == size)[::-1][:spare]] = True
    return select(evidence, keep[objects_of(evidence)])
