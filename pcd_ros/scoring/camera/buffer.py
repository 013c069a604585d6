"""The one buffer of a camera's frames. A sample is pending while its frame waits here, and final once it is scored."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

import numpy as np

from pcd_ros.compiled import Record
from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.scoring.camera.backtrack import FOLLOWED_BACK, followed_back
from pcd_ros.scoring.camera.frames import Frame
from pcd_ros.scoring.camera.projection import BOX_3D, MOST_HIDDEN, PARTLY_HIDDEN
from pcd_ros.scoring.camera.sightings import SIGHTING
from pcd_ros.scoring.verdicts import LONGEST_OPEN, Verdict
from pcd_ros.world.kinds import WIDTH, Choice, Kinds
from pcd_ros.world.lidar.update import JUMP

MOST_FRAMES = 700
CLEAR = 0.15  # the most of an object that may be hidden where it is followed back; the LiDAR sees little out there


class _Entry(NamedTuple):
    """One road user in one frame, as one of its verdict's choices."""

    frame: Frame
    sighting: Record
    verdict: Verdict
    choice: Choice
    most_hidden: float


class FrameBuffer:
    """The frames that an open track may still be scored in."""

    def __init__(self, kinds: Kinds, camera: str) -> None:
        self._kinds, self._names, self._camera = kinds.table, np.array(kinds.names), camera
        self._frames: deque[Frame] = deque(maxlen=MOST_FRAMES)

    def add(self, frame: Frame) -> None:
        """Keep a frame."""
        self._frames.append(frame)
        while frame.stamp - self._frames[0].stamp > LONGEST_OPEN + 1:
            self._frames.popleft()

    def discard_after(self, stamp: float) -> None:
        """Forget the latest frames, which tell nothing of the detector."""
        while self._frames and self._frames[-1].stamp > stamp:
            self._frames.pop()

    def score(self, verdicts: Sequence[Verdict]) -> Samples:
        """The samples that these verdicts make final."""
        entries = [entry for verdict in verdicts for entry in self._entries(verdict)]
        if not entries:
            return NO_SAMPLES
        entries.sort(key=lambda entry: entry.frame.stamp)
        groups = groupby(range(len(entries)), lambda row: entries[row].frame)
        by_frame = [(frame, np.array(list(rows))) for frame, rows in groups]
        sightings = _resized([entry.sighting for entry in entries], [entry.verdict.track for entry in entries])
        kind, label = np.array([entry.choice for entry in entries]).T

        completed = [frame.complete(sightings, rows, kind[rows]) for frame, rows in by_frame]
        boxes = _joined((each for each, _ in completed), BOX_3D)
        box, cut = entries[-1].frame.view.boxes_of(np.concatenate([corners for _, corners in completed]))
        scorable = ~cut & (boxes["hidden"] <= [entry.most_hidden for entry in entries])

        iou, confidence = np.zeros((2, len(entries)))
        kept: list[int] = []
        for frame, rows in by_frame:
            objects = list(_new_objects(rows[scorable[rows]].tolist(), entries, boxes))
            if new := [row for own in objects for row in own]:
                matches = frame.settle(box[new], sightings["id"][new], label[new])
                iou[new], confidence[new] = matches.iou, matches.confidence
            for own in objects:  # of several classes, a detection shows which it is
                best = max(own, key=lambda row: iou[row])
                kept += [best] if iou[best] else own
        return Samples.of(
            boxes["distance"][kept],
            iou[kept],
            confidence[kept],
            time=[entries[row].frame.stamp for row in kept],
            track=[entries[row].verdict.track["identity"] for row in kept],
            class_name=self._names[label[kept]],
            box=box[kept],
            camera=self._camera,
            bearing=boxes["bearing"][kept],
            height=boxes["height"][kept],
            evidence=[entries[row].verdict.evidence and boxes["hidden"][row] <= PARTLY_HIDDEN for row in kept],
        )

    def _entries(self, verdict: Verdict) -> Iterator[_Entry]:
        track = verdict.track
        number, since = int(track["id"]), max(verdict.after, track["born"] - FOLLOWED_BACK)
        frames = list(takewhile(lambda frame: frame.stamp > since, reversed(self._frames)))[::-1]
        seen = [(frame, frame.sightings[frame.row_of[number]]) for frame in frames if number in frame.row_of]
        seen = [(frame, each) for frame, each in seen if not each["lost"] and _is_the_same(track, each, frame)]
        for frame, sighting in seen:
            yield from (_Entry(frame, sighting, verdict, choice, MOST_HIDDEN) for choice in verdict.choices)
        if seen and verdict.after < track["born"]:
            earlier, kind = [frame for frame in frames if frame.stamp < seen[0][0].stamp], verdict.choices[0].kind
            resized = _resized([each for _, each in seen], [track] * len(seen))
            first = [(frame, each) for (frame, _), each in zip(seen, resized, strict=True)]
            for frame, sighting in followed_back(
                first, earlier, kind, self._kinds["typical"][kind, WIDTH], track["moves"]
            ):
                yield from (_Entry(frame, sighting, verdict, choice, CLEAR) for choice in verdict.choices)


def _new_objects(rows: list[int], entries: list[_Entry], boxes: np.ndarray) -> Iterator[list[int]]:
    """Of one frame's rows, those of each object that no other of its tracks has been scored for there."""
    for _, group in groupby(rows, lambda row: id(entries[row].verdict)):
        own = list(group)
        entry, box = entries[own[0]], boxes[own[0]]
        if entry.frame.is_new(int(entry.verdict.track["identity"]), box["centre"], min(box["sides"].tolist()) / 2):
            yield own


def _is_the_same(track: Record, sighting: Record, frame: Frame) -> bool:
    """Before it jumped a track may have been on something else, unless that was where this has to have been."""
    if frame.ego.stamp >= track["jumped"]:
        return True
    then = track["place"] + (track["velocity"] * (frame.ego.stamp - track["seen"]) if track["moves"] else 0)
    return bool(abs(sighting["place"] - then) < np.hypot(*track["sides"]) / 2 + JUMP)


def _resized(sightings: list[Record], tracks: list[Record]) -> np.ndarray:
    """The sightings as a table, with the sizes that their tracks have now."""
    table = _joined(sightings, SIGHTING)
    for name in ("sides", "height", "unseen_height", "lengthwise"):
        table[name] = [track[name] for track in tracks]
    return table


def _joined(parts: Iterable[Record], dtype: np.dtype) -> np.ndarray:
    """Like `np.concatenate`, which spends most of its time comparing the fields."""
    return np.frombuffer(bytearray().join(part.tobytes() for part in parts), dtype)
