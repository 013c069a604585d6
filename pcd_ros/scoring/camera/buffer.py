"""The one buffer of a detector's frames. A sample is pending while its frame waits here, and final once scored."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.scoring.camera.projection import BOX_3D, MOST_HIDDEN, PARTLY_HIDDEN
from pcd_ros.scoring.camera.sightings import joined, resized, rows_of, too_large
from pcd_ros.scoring.hindsight import Hindsight, Placed, after, holding
from pcd_ros.scoring.outlook import Outlook
from pcd_ros.scoring.verdicts import LONGEST_OPEN, Verdict
from pcd_ros.world.kinds import Kinds

MOST_FRAMES = 700


class FrameBuffer:
    """The frames that an open track may still be scored in."""

    def __init__(self, kinds: Kinds, camera: str) -> None:
        self._names, self._camera, self._hindsight = np.array(kinds.names), camera, Hindsight(kinds.table)
        self._kinds = kinds.table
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
        track, number = verdict.track, int(verdict.track["id"])
        for frame in holding(after(self._frames, max(verdict.after, float(track["born"]) - 1)), track):
            yield Placed(frame, frame.sightings[frame.row_of[number]], verdict, MOST_HIDDEN)

    def _samples(self, placed: list[Placed]) -> Samples:
        """Each road user is a row for each of its verdict's choices."""
        entries = [each for each in placed for _ in each.verdict.choices]
        kind, label = np.array(list(zip(*(choice for each in placed for choice in each.verdict.choices), strict=True)))
        by_frame = [(frame, list(rows)) for frame, rows in groupby(range(len(entries)), lambda row: entries[row].frame)]
        sightings = resized([entry.sighting for entry in entries], [entry.verdict.track for entry in entries])

        completed = [frame.complete(sightings, np.array(rows), kind.take(rows)) for frame, rows in by_frame]
        solids, corners = completed[0]
        if len(completed) > 1:
            solids = joined([each for each, _ in completed], BOX_3D)
            corners = np.concatenate([each for _, each in completed])
        box, cut = entries[-1].frame.view.boxes_of(corners)
        objects = _Objects(entries, solids, cut | too_large(sightings, kind, self._kinds))

        iou, confidence = np.zeros((2, len(entries)))
        chosen: list[int] = []
        for frame, rows in by_frame:
            if not (groups := list(objects.new_among(rows))):
                continue
            new = np.array([row for own in groups for row in own])
            matches = frame.settle(rows_of(solids, new), box.take(new, axis=0), sightings["id"][new], label[new])
            iou[new], confidence[new] = matches.iou, matches.confidence
            for own in groups:  # of several classes, a detection shows which it is
                best = max(own, key=iou.item)
                chosen += [best] if iou.item(best) else own
        kept = np.array(chosen, np.int64)
        self.missed_unseen = {objects.identities[row] for row in chosen if objects.slack[row] and not iou.item(row)}
        return Samples.of(
            solids["distance"][kept],
            iou[kept],
            confidence[kept],
            time=[entries[row].frame.stamp for row in chosen],
            track=[objects.identities[row] for row in chosen],
            class_name=self._names[label[kept]],
            box=box.take(kept, axis=0),
            camera=self._camera,
            bearing=solids["bearing"][kept],
            height=solids["height"][kept],
            evidence=[entries[row].verdict.evidence and objects.hidden[row] <= PARTLY_HIDDEN for row in chosen],
        )


class _Objects:
    """Which rows are of one object, and can be scored."""

    def __init__(self, entries: list[Placed], solids: np.ndarray, unfit: np.ndarray) -> None:
        self.identities = [int(entry.verdict.track["identity"]) for entry in entries]
        self.hidden: list[float] = solids["hidden"].tolist()
        self._entries, self._unfit, self._centres = entries, unfit.tolist(), solids["centre"].tolist()
        self._sides, self.slack = solids["sides"].tolist(), solids["slack"].tolist()

    def new_among(self, rows: list[int]) -> Iterator[list[int]]:
        """Of one frame's rows, those of each object that no other of its tracks has been scored for there."""
        entries = self._entries
        scorable = (row for row in rows if not self._unfit[row] and self.hidden[row] <= entries[row].most_hidden)
        for _, group in groupby(scorable, lambda row: id(entries[row])):
            first = (own := list(group))[0]
            within = min(self._sides[first]) / 2 + self.slack[first]
            if entries[first].frame.is_new(self.identities[first], self._centres[first], within):
                yield own
