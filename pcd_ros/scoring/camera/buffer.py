"""The one buffer of a detector's frames. A sample is pending while its frame waits here, and final once scored."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.scoring.camera.projection import BOX_3D, MOST_HIDDEN, PARTLY_HIDDEN
from pcd_ros.scoring.camera.sightings import joined, resized
from pcd_ros.scoring.hindsight import Hindsight, Placed, after, holds
from pcd_ros.scoring.outlook import Outlook
from pcd_ros.scoring.verdicts import LONGEST_OPEN, Verdict
from pcd_ros.world.kinds import Kinds

MOST_FRAMES = 700


class FrameBuffer:
    """The frames that an open track may still be scored in."""

    def __init__(self, kinds: Kinds, camera: str) -> None:
        self._names, self._camera, self._hindsight = np.array(kinds.names), camera, Hindsight(kinds.table)
        self._frames: deque[Outlook] = deque(maxlen=MOST_FRAMES)
        self.missed_unseen: set[int] = set()  # the objects that the last `score` has missed in hindsight

    def add(self, frame: Outlook) -> None:
        """Keep a frame."""
        self._frames.append(frame)
        while frame.stamp - self._frames[0].stamp > LONGEST_OPEN + 1:
            self._frames.popleft()

    def discard_after(self, stamp: float) -> None:
        """Forget the latest frames, which tell nothing of the detector."""
        while self._frames and self._frames[-1].stamp > stamp:
            self._frames.pop()

    def score(self, verdicts: Sequence[Verdict], everything: bool = False) -> Samples:
        """The samples that these verdicts make final, and those of hindsight that are due, or all of those."""
        for verdict in verdicts:
            if verdict.evidence:
                self._hindsight.follow(verdict)
        placed = [each for verdict in verdicts for each in self._held(verdict)]
        placed += self._hindsight.due(self._frames, everything)
        placed.sort(key=lambda each: each.frame.stamp)
        self.missed_unseen = set()
        return self._samples(placed) if placed else NO_SAMPLES

    def _held(self, verdict: Verdict) -> Iterator[Placed]:
        track = verdict.track
        for frame in after(self._frames, max(verdict.after, track["born"] - 1)):
            if holds(frame, track):
                yield Placed(frame, frame.sightings[frame.row_of[int(track["id"])]], verdict, MOST_HIDDEN)

    def _samples(self, placed: list[Placed]) -> Samples:
        """Each road user is a row for each of its verdict's choices."""
        entries = [each for each in placed for _ in each.verdict.choices]
        kind, label = np.array([choice for each in placed for choice in each.verdict.choices]).T
        groups = groupby(range(len(entries)), lambda row: entries[row].frame)
        by_frame = [(frame, np.array(list(rows))) for frame, rows in groups]
        sightings = resized([entry.sighting for entry in entries], [entry.verdict.track for entry in entries])

        completed = [frame.complete(sightings, rows, kind[rows]) for frame, rows in by_frame]
        solids = joined((each for each, _ in completed), BOX_3D)
        box, cut = entries[-1].frame.view.boxes_of(np.concatenate([corners for _, corners in completed]))
        scorable = ~cut & (solids["hidden"] <= [entry.most_hidden for entry in entries])

        iou, confidence = np.zeros((2, len(entries)))
        kept: list[int] = []
        for frame, rows in by_frame:
            objects = list(_new_objects(rows[scorable[rows]].tolist(), entries, solids))
            if new := [row for own in objects for row in own]:
                matches = frame.settle(solids.take(new), box[new], sightings["id"][new], label[new])
                iou[new], confidence[new] = matches.iou, matches.confidence
            for own in objects:  # of several classes, a detection shows which it is
                best = max(own, key=lambda row: iou[row])
                kept += [best] if iou[best] else own
        solids, track = solids.take(kept), np.array([entries[row].verdict.track["identity"] for row in kept], np.int64)
        self.missed_unseen = set(track[(solids["slack"] > 0) & (iou[kept] == 0)].tolist())
        return Samples.of(
            solids["distance"],
            iou[kept],
            confidence[kept],
            time=[entries[row].frame.stamp for row in kept],
            track=track,
            class_name=self._names[label[kept]],
            box=box[kept],
            camera=self._camera,
            bearing=solids["bearing"],
            height=solids["height"],
            evidence=np.array([entries[row].verdict.evidence for row in kept], bool)
            & (solids["hidden"] <= PARTLY_HIDDEN),
        )


def _new_objects(rows: list[int], entries: list[Placed], solids: np.ndarray) -> Iterator[list[int]]:
    """Of one frame's rows, those of each object that no other of its tracks has been scored for there."""
    for _, group in groupby(rows, lambda row: id(entries[row])):
        own = list(group)
        entry, solid = entries[own[0]], solids[own[0]]
        within = min(solid["sides"].tolist()) / 2 + solid["slack"]
        if entry.frame.is_new(int(entry.verdict.track["identity"]), solid["centre"], within):
            yield own
