"""What is told of a frame before its samples are final: the provisional misses, and the overlay's objects."""

from __future__ import annotations

import numpy as np

from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.scoring.camera.beliefs import Belief
from pcd_ros.scoring.camera.frames import Frame
from pcd_ros.scoring.camera.hypotheses import Hypotheses
from pcd_ros.scoring.camera.projection import MOST_HIDDEN
from pcd_ros.scoring.types import ReferenceView
from pcd_ros.world.kinds import Kinds
from pcd_ros.world.tracking.state import SUSPECTED

SPACING = 2.0  # m, or s, between the misses that are kept of one track; every report carries them all


class PendingMisses:
    """The misses of the tracks in our path that will be evidence unless the range sensors rule them out."""

    def __init__(self, kinds: Kinds, camera: str) -> None:
        self._names, self._camera = np.array(kinds.names), camera
        self._by_id: dict[int, list[tuple[float, ...]]] = {}  # time, distance, identity, class, bearing, height, box
        self._samples = NO_SAMPLES

    def update(self, frame: Frame, hypotheses: Hypotheses, suspects: dict[int, Belief]) -> Samples:
        """All of them, after this frame."""
        before = sum(map(len, self._by_id.values()))
        self._by_id = {
            number: [miss for miss in misses if miss[0] > suspects[number].scored_until]
            for number, misses in self._by_id.items()
            if number in suspects
        }
        changed = before != sum(map(len, self._by_id.values()))
        missed = hypotheses.in_sight & (hypotheses.noticed == 0) & (hypotheses.label >= 0)
        for at in np.flatnonzero(missed).tolist() if suspects else ():
            number, box = int(frame.sightings["id"][hypotheses.row[at]]), hypotheses.boxes[at]
            if number in suspects and hypotheses.kind[at] == (track := suspects[number].track)["kind"]:
                misses = self._by_id.setdefault(number, [])
                if not misses or max(frame.stamp - misses[-1][0], abs(box["distance"] - misses[-1][1])) >= SPACING:
                    what = track["identity"], hypotheses.label[at], box["bearing"], box["height"]
                    misses.append((frame.stamp, box["distance"], *what, *hypotheses.box[at]))
                    changed = True
        if changed:
            table = np.array([miss for misses in self._by_id.values() for miss in misses]).reshape(-1, 10)
            time, distance, track, label, bearing, height = table[:, :6].T
            self._samples = Samples.of(
                distance, 0, 0, time=time, track=track, class_name=self._names[label.astype(int)], box=table[:, 6:],
                camera=self._camera, bearing=bearing, height=height,
            )  # fmt: skip
        return self._samples


def reference_views(
    frame: Frame, tracks: np.ndarray, hypotheses: Hypotheses, kinds: Kinds
) -> tuple[ReferenceView, ...]:
    """Each road user and suspect in the image, by the hypothesis that suits its detection or else its size best."""
    track, confidence = hypotheses.track, np.append(frame.detections.confidence, 0)
    quality = hypotheses.iou * confidence[hypotheses.match]
    shown = (hypotheses.known | (tracks["certainty"][track] >= SUSPECTED)) & (hypotheses.box[:, 2] > 0)
    merit = quality + (hypotheses.kind == tracks["kind"][track]) * 1e-3
    order = np.flatnonzero(shown)
    order = order[merit[order].argsort(kind="stable")]
    columns = (
        tracks["identity"][track], hypotheses.label, hypotheses.boxes["distance"], hypotheses.box,
        hypotheses.match, quality, hypotheses.known, frame.sightings["lost"][hypotheses.row],
        hypotheses.boxes["hidden"] > MOST_HIDDEN, hypotheses.cut,
    )  # fmt: skip
    views = {}
    for number, label, distance, box, match, value, known, lost, hidden, cut in zip(
        *(each[order].tolist() for each in columns), strict=True
    ):
        reasons = {
            "of no class": label < 0,
            "unconfirmed": not known,
            "lost by the range sensors": lost,
            "hidden": hidden,
            "cut by the border": cut,
        }
        reason = next((words for words, holds in reasons.items() if holds), "")
        views[number] = ReferenceView(
            number, kinds.names[label] if label >= 0 else "", distance, tuple(box), match, value, reason
        )
    return tuple(views.values())
