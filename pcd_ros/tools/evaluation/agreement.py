"""How well the label-free samples stand in for labels."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from pcd_ros import assignment, boxes
from pcd_ros.metric import evaluate
from pcd_ros.recordings.labels import IGNORE, Labels
from pcd_ros.samples import Samples
from pcd_ros.tools.evaluation.labelled import rows_at

SAME_OBJECT_IOU = 0.2
SAME_OBJECT_DISTANCE = (3.0, 0.1)  # m, and a share of the distance
INSIDE_IGNORED = 0.5  # of a sample's box, in a region of unlabelled objects
MISS = 0.1
SEEN_AS_MISS = 0.2


@dataclass(frozen=True)
class Target:
    """One row of the table."""

    title: str
    low: float | None = None
    high: float | None = None

    def met_by(self, value: float) -> bool:
        """Whether a value is within the limits."""
        return (self.low is None or value >= self.low) and (self.high is None or value <= self.high)


TARGETS = {
    "coverage": Target("Share of labels that get a sample", low=0.8),
    "mean_absolute_error": Target("Mean absolute error of quality", high=0.1),
    "mean_signed_error": Target("Mean signed error of quality", -0.08, 0.02),
    "median_distance_error": Target("Median error of distance, m", high=1.0),
    "tracks_per_object": Target("Track ids per labelled object", high=1.3),
    "misses_found": Target("Share of real misses that get a sample under 0.2", low=0.75),
    "false_misses": Target("Share of samples that are under 0.1 and no road user", high=0.03),
    "apcd_error": Target("aPCD against the labelled one, as a share", -0.15, 0.03),
}


def compare(samples: Samples, labelled: Samples, labels: Labels) -> dict[str, dict[str, Any]]:
    """By class: each figure of TARGETS (None where nothing measures it), the counts, and what falls short."""
    names = sorted({*labelled.class_name.tolist(), *samples.class_name.tolist()})
    labels = labels[np.argsort(labels.time, kind="stable")]
    return {name: _figures(_in_order(samples, name), _in_order(labelled, name), labels) for name in names}


def pair_up(samples: Samples, labelled: Samples, labels: Labels) -> tuple[np.ndarray, np.ndarray]:
    """For each labelled sample its label-free one or -1, and for each label-free one whether it is on any label.

    All three are in order of time.
    """
    partner, real = np.full(len(labelled), -1), np.zeros(len(samples), bool)
    for stamp in np.unique(samples.time).tolist():
        ours, theirs, here = rows_at(samples.time, stamp), rows_at(labelled.time, stamp), rows_at(labels.time, stamp)
        box, distance = samples.box[ours], samples.distance[ours]
        column = assignment.match(_likeness(labelled.box[theirs], labelled.distance[theirs], box, distance))
        partner[theirs] = np.where(column >= 0, ours.start + column, -1)
        ignored = labels.box[here][labels.class_name[here] == IGNORE]
        real[ours] = _likeness(labels.box[here], labels.distance[here], box, distance).any(axis=0)
        real[ours] |= (boxes.intersection(ignored, box) > INSIDE_IGNORED * boxes.area(box)).any(axis=0)
    return partner, real


def _in_order(samples: Samples, name: str) -> Samples:
    rows = np.flatnonzero(samples.class_name == name)
    return samples[rows[np.argsort(samples.time[rows], kind="stable")]]


def _likeness(label_box: np.ndarray, label_distance: np.ndarray, box: np.ndarray, distance: np.ndarray) -> np.ndarray:
    overlap = boxes.iou(label_box, box)
    apart = np.abs(label_distance[:, None] - distance) > SAME_OBJECT_DISTANCE[0] + SAME_OBJECT_DISTANCE[1] * distance
    return overlap * ((overlap >= SAME_OBJECT_IOU) & ~apart)


def _figures(samples: Samples, labelled: Samples, labels: Labels) -> dict[str, Any]:
    partner, real = pair_up(samples, labelled, labels)
    covered = partner >= 0
    ours, theirs = samples[partner[covered]], labelled[covered]
    error = ours.quality - theirs.quality
    seen_as_miss = np.zeros(len(labelled), bool)
    seen_as_miss[covered] = ours.quality < SEEN_AS_MISS
    identities = {pair for pair in zip(theirs.track.tolist(), ours.track.tolist(), strict=True) if pair[0] >= 0}
    apcd, labelled_apcd = (
        evaluate(each.distance, each.quality, each.track).apcd if len(each) else None
        for each in (samples[samples.evidence], labelled)
    )
    figures = {
        "coverage": _mean(covered),
        "mean_absolute_error": _mean(np.abs(error)),
        "mean_signed_error": _mean(error),
        "median_distance_error": float(np.median(np.abs(ours.distance - theirs.distance))) if len(ours) else None,
        "tracks_per_object": len(identities) / len(dict(identities)) if identities else None,
        "misses_found": _mean(seen_as_miss[labelled.quality < MISS]),
        "false_misses": _mean((samples.quality < MISS) & ~real),
        "apcd_error": apcd / labelled_apcd - 1 if apcd is not None and labelled_apcd else None,
    }
    short = [name for name, value in figures.items() if value is not None and not TARGETS[name].met_by(value)]
    counts = {"samples": len(samples), "labels": len(labelled), "real_misses": int((labelled.quality < MISS).sum())}
    return figures | counts | {"apcd": apcd, "labelled_apcd": labelled_apcd, "falls_short": short}


def _mean(values: np.ndarray) -> float | None:
    return float(values.mean()) if len(values) else None
