"""Which tracks of a sample table are one object. A track that breaks must not pass for two pieces of evidence."""

from __future__ import annotations

from collections import OrderedDict
from itertools import islice
from typing import NamedTuple

import numpy as np

from pcd_ros.boxes import iou
from pcd_ros.samples import Samples

REMEMBERED_TRACKS = 2048
RECENT_TRACKS = 64  # searched for the one that a new track continues
LONGEST_DROPOUT = 30.0  # s
SAME_BOX = 0.5  # IoU
SAME_DISTANCE = 0.1  # share of the distance


class _Sighting(NamedTuple):
    first_track: int
    time: float
    distance: float
    box: np.ndarray


class TrackJoiner:
    """Gives a track the id of one that ended where it begins, in the image and in distance.

    It takes one class's samples, all at once or as they come. Rows without a box keep their ids.
    """

    def __init__(self) -> None:
        self._latest: OrderedDict[int, _Sighting] = OrderedDict()  # by track, the least recently seen first

    def objects(self, samples: Samples) -> np.ndarray:
        """(N,) each sample's object, as the id of its first track."""
        if not samples.box.any():
            return samples.track
        by_time = samples.time.argsort(kind="stable")
        tracks, first, which = np.unique(samples.track[by_time], return_index=True, return_inverse=True)
        last = np.empty_like(first)
        last[which] = by_time
        joined = tracks.copy()
        for index in first.argsort():
            track, row = int(tracks[index]), last[index]
            known = self._latest.pop(track, None)
            joined[index] = known.first_track if known else self._continued(samples, by_time[first[index]])
            seen = _Sighting(joined[index], samples.time[row], samples.distance[row], samples.box[row].copy())
            self._latest[track] = known if known and known.time > seen.time else seen
            if len(self._latest) > REMEMBERED_TRACKS:
                self._latest.popitem(last=False)
        return joined[tracks.searchsorted(samples.track)]

    def _continued(self, samples: Samples, row: int) -> int:
        time, distance = samples.time[row], samples.distance[row]
        ended = [
            each
            for each in islice(reversed(self._latest.values()), RECENT_TRACKS)
            if 0 < time - each.time < LONGEST_DROPOUT and abs(distance - each.distance) < SAME_DISTANCE * distance
        ]
        if ended and (overlap := iou(samples.box[row][None], np.array([each.box for each in ended]))).max() > SAME_BOX:
            return ended[overlap.argmax()].first_track
        return int(samples.track[row])
