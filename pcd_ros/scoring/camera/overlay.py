"""The objects of one frame as the overlay draws them, before their samples are final."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from pcd_ros.scoring.camera.hypotheses import Hypotheses
from pcd_ros.scoring.camera.projection import MOST_HIDDEN
from pcd_ros.scoring.types import ReferenceView
from pcd_ros.world.tracking.tracks import State


@dataclass(frozen=True)
class _WhenDrawn:
    hypotheses: Hypotheses
    classes: list[str]

    def __iter__(self) -> Iterator[ReferenceView]:
        return _views(self.hypotheses, self.classes)


def reference_views(hypotheses: Hypotheses, classes: list[str]) -> Iterable[ReferenceView]:
    """They are made when they are read, since most frames are never drawn."""
    return _WhenDrawn(hypotheses, classes)


def _views(hypotheses: Hypotheses, classes: list[str]) -> Iterator[ReferenceView]:
    """Each road user in the image, likely ones too, by the hypothesis that suits its detection or else its size."""
    tracks, quality = hypotheses.tracks, hypotheses.matches.quality
    shown = np.flatnonzero(
        (hypotheses.known | (tracks["state"] >= State.LIKELY_ROAD_USER)) & hypotheses.box.any(axis=1)
    )
    best_last = shown[np.lexsort((hypotheses.is_likeliest[shown], quality[shown]))]
    best = dict(zip(tracks["identity"][best_last].tolist(), best_last.tolist(), strict=True))
    labels, distances, rows = hypotheses.label.tolist(), hypotheses.boxes["distance"], hypotheses.matches.row
    return (
        ReferenceView(
            track=identity,
            class_name=classes[labels[at]] if labels[at] >= 0 else "",
            distance=float(distances[at]),
            box=tuple(hypotheses.box[at].tolist()),
            match=int(rows[at]),
            quality=float(quality[at]),
            unscored=_why_unscored(hypotheses, at),
        )
        for identity, at in best.items()
    )


def _why_unscored(hypotheses: Hypotheses, at: int) -> str:
    if hypotheses.label[at] < 0:
        return "of no class"
    if not hypotheses.known[at]:
        return "unconfirmed"
    if not hypotheses.shows[at]:
        return "hidden" if hypotheses.boxes["hidden"][at] > MOST_HIDDEN else "lost by the range sensors"
    return "cut by the border" if hypotheses.cut[at] else ""
