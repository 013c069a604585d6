"""Each object in each frame, with its quality in both runs."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from pcd_ros import boxes
from pcd_ros.metric.objects import TrackJoiner
from pcd_ros.samples import Samples

SAME_FRAME = 0.002  # s; tables hold times to a millisecond or better
# How far apart two distances of one object may be: metres, and a share of the distance. Two references measure
# differently, which can be allowed for only where the boxes show that they mean the same object.
NEAR_WITH_BOXES, NEAR_WITHOUT = (3.0, 0.1), (0.5, 0.02)
SAME_PLACE = 2.0  # m, within which a 3D detection is taken to be of an object
SAME_BOX = 0.2  # IoU
SAME_DISTANCE = 0.002  # m, which only the same reference gives
SAME_ID = 0.5  # what equal ids add to a likeness; they alone prove nothing, since two tables may number differently
NEIGHBOURS = 4  # objects on each side, in order of distance, among which a partner is sought
FEWER_FRAMES = 1.5  # times the other run's time between frames: this detector skips frames


@dataclass(frozen=True)
class Pairs:
    """The same N rows twice. They differ only in IoU, confidence and quality, and `track` counts from 0."""

    baseline: Samples
    candidate: Samples
    baseline_track: np.ndarray  # (N,) the row's id in the baseline, or -1 where only the candidate scored it
    candidate_track: np.ndarray

    @property
    def in_both(self) -> np.ndarray:
        """(N,) bool."""
        return (self.baseline_track >= 0) & (self.candidate_track >= 0)

    def of_class(self, name: str) -> Pairs:
        """One class's rows, with broken tracks joined as the metric joins them."""
        rows = self[self.baseline.class_name == name]
        track = TrackJoiner().objects(rows.baseline)
        return replace(
            rows, baseline=replace(rows.baseline, track=track), candidate=replace(rows.candidate, track=track)
        )

    def __len__(self) -> int:
        return len(self.baseline)

    def __getitem__(self, rows: np.ndarray) -> Pairs:
        return Pairs(self.baseline[rows], self.candidate[rows], self.baseline_track[rows], self.candidate_track[rows])


def pair(baseline: Samples, candidate: Samples) -> Pairs:
    """Every row of either run. Where one has no row, its detector did not show the object, which is a miss."""
    both, count = Samples.join([baseline, candidate]), len(baseline)
    frame, is_baseline = _frames(both), np.arange(len(both)) < count
    partner = _partners(both, frame, count)
    rows = np.flatnonzero((is_baseline | (partner < 0)) & _judged_by_both(both, frame, is_baseline))
    first, second = np.where(is_baseline[rows], rows, -1), np.where(is_baseline[rows], partner[rows], rows)

    def column(values: np.ndarray, side: np.ndarray, absent: float) -> np.ndarray:
        return np.where(side >= 0, values[side], absent)

    # Where the runs differ on an object's class or box, the one that detected it better knows more.
    better = column(both.quality, second, -1) > column(both.quality, first, -1)
    tracks = [column(np.maximum(both.track, 0), side, -1) for side in (first, second)]
    shared = replace(both[np.where(better, second, first)], track=_objects(*tracks), evidence=np.ones(len(rows), bool))
    scored = [
        replace(shared, **{name: column(getattr(both, name), side, 0) for name in ("iou", "confidence", "quality")})
        for side in (first, second)
    ]
    return Pairs(scored[0], scored[1], *tracks)


def last_paired(baseline: Samples, candidate: Samples) -> tuple[int, int]:
    """Of each run, the last row that the other has too; -1 if there is none."""
    both, count = Samples.join([baseline, candidate]), len(baseline)
    paired = np.flatnonzero(_partners(both, _frames(both), count) >= 0)
    return int(paired[paired < count].max(initial=-1)), int((paired[paired >= count] - count).max(initial=-1))


def _frames(samples: Samples) -> np.ndarray:
    """A number for each image, rising with time within each camera."""
    camera = np.unique(samples.camera, return_inverse=True)[1]
    order = np.lexsort((samples.time, camera))
    is_new = (np.diff(samples.time[order], prepend=-np.inf) > SAME_FRAME) | (np.diff(camera[order], prepend=0) > 0)
    frame = np.empty(len(samples), np.int64)
    frame[order] = is_new.cumsum()
    return frame


def _judged_by_both(both: Samples, frame: np.ndarray, is_baseline: np.ndarray) -> np.ndarray:
    """False in the frames that a detector with a lower rate skipped, which say nothing of what it can see."""
    judged = np.ones(len(both), bool)
    for camera in np.unique(both.camera):
        sides = [(both.camera == camera) & side for side in (is_baseline, ~is_baseline)]
        steps = [np.diff(both.time[side][np.unique(frame[side], return_index=True)[1]]) for side in sides]
        if all(map(len, steps)):
            periods = [np.median(each) for each in steps]
            slow = int(np.argmax(periods))
            if periods[slow] > FEWER_FRAMES * periods[1 - slow]:
                judged[sides[1 - slow]] = np.isin(frame[sides[1 - slow]], frame[sides[slow]])
    return judged


def _partners(both: Samples, frame: np.ndarray, count: int) -> np.ndarray:
    """For each row the other run's row of that object, or -1. The first `count` rows are the baseline's."""
    partner = np.full(len(both), -1)
    track = np.unique(both.track, return_inverse=True)[1]
    with_id = np.unique(frame * len(both) + track, return_inverse=True)[1]
    # Nearly all rows are settled by the cheap passes, which ask for the very same distance.
    for group, neighbours in ((with_id, 0), (frame, 0), (frame, NEIGHBOURS)):
        free = np.flatnonzero(partner < 0)
        first, second = _nearby(free[free < count], free[free >= count], group, both.distance, neighbours)
        if not neighbours:
            exact = np.abs(both.distance[first] - both.distance[second]) < SAME_DISTANCE
            first, second = first[exact], second[exact]
        likeness = _likeness(both, first, second)
        order = np.argsort(-likeness, kind="stable")[: np.count_nonzero(likeness)]
        first, second = first[order], second[order]
        while len(first):  # each round takes the links that are the best for both of their rows
            best = np.intersect1d(np.unique(first, return_index=True)[1], np.unique(second, return_index=True)[1])
            partner[first[best]], partner[second[best]] = second[best], first[best]
            still_free = (partner[first] < 0) & (partner[second] < 0)
            first, second = first[still_free], second[still_free]
    return partner


def _nearby(
    first: np.ndarray, second: np.ndarray, group: np.ndarray, distance: np.ndarray, neighbours: int
) -> tuple[np.ndarray, np.ndarray]:
    """Links from each of the rows `first` to the rows `second` of its group that are nearest to it in distance."""
    key = group + distance / (distance.max(initial=0) + 1)
    first, second = (rows[np.argsort(key[rows], kind="stable")] for rows in (first, second))
    among_equals = np.arange(len(first)) - key[first].searchsorted(key[first])
    place = (key[second].searchsorted(key[first]) + among_equals)[:, None] + np.arange(-neighbours - 1, neighbours + 1)
    row, column = np.nonzero((place >= 0) & (place < len(second)))
    first, second = first[row], second[place[row, column]]
    same = group[first] == group[second]
    return first[same], second[same]


def _likeness(both: Samples, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each link 0 if it joins two different objects, else the more the closer their boxes and distances are."""
    one, other = both.box[first], both.box[second]
    areas = boxes.area(one), boxes.area(other)
    shared = boxes.area(np.hstack([np.maximum(one[:, :2], other[:, :2]), np.minimum(one[:, 2:], other[:, 2:])]))
    overlap = shared / np.maximum(areas[0] + areas[1] - shared, 1e-12)
    with_boxes = (areas[0] > 0) & (areas[1] > 0)
    metres, share = np.where(with_boxes[:, None], NEAR_WITH_BOXES, NEAR_WITHOUT).T
    apart = np.abs(both.distance[first] - both.distance[second]) / (metres + share * both.distance[first])
    # A 3D detector's rows have no boxes, but a place on the ground.
    places = [both.distance[rows] * np.exp(1j * both.bearing[rows]) for rows in (first, second)]
    on_ground = np.abs(places[0] - places[1]) / SAME_PLACE
    apart = np.where(with_boxes | np.isnan(on_ground), apart, on_ground)
    alike = (apart < 1) & np.where(with_boxes, overlap >= SAME_BOX, both.class_name[first] == both.class_name[second])
    return alike * (1 - apart + overlap + SAME_ID * (both.track[first] == both.track[second]))


def _objects(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One id for each object, from the run whose ids change less, since an object counted twice is false evidence."""
    linked = (first >= 0) & (second >= 0)
    if len(np.unique(second[linked])) < len(np.unique(first[linked])):
        first, second = second, first
    ids, which = np.unique(second, return_inverse=True)
    known_as = -1 - np.arange(len(ids))  # an object that the leading run never scored keeps an id of its own
    known_as[which[linked]] = first[linked]
    return np.unique(np.where(first >= 0, first, known_as[which]), return_inverse=True)[1]
