"""What the reference makes of one drive, as counts against its labels."""

from collections import Counter

import numpy as np

from pcd_ros.samples import Samples
from pcd_ros.sensors.types import Detections
from pcd_ros.settings import Settings
from pcd_ros.tools.evaluation.agreement import MISS, SEEN_AS_MISS, pair_up
from pcd_ros.tools.evaluation.labelled import rows_at, score_labels

FARTHEST = 120.0  # m; the simulator labels farther than its LiDAR is rated for
SAME_DISTANCE = 3.0  # m between a missed obstacle and a label
# Each figure is a count over another, in per cent.
FIGURES = {
    "sampled": ("sampled", "labels"),
    "evidence": ("evidence", "labels"),
    "error": ("error", "sampled"),
    "misses found": ("misses found", "misses"),
    "false misses": ("false misses", "samples"),
    "extra ids": ("extra ids", "objects"),
    "false alarms": ("false alarms", "frames"),
}


def truth_of(recording):
    """The labels, and the samples that they give."""
    labels = recording.labels[np.argsort(recording.labels.time, kind="stable")]
    labelled = score_labels(labels, [data for _, _, data in recording.events if isinstance(data, Detections)])
    return labels, labelled[labelled.distance < FARTHEST]


def counts_of(recording, labels, labelled):
    """A false alarm is a frame with a fault, or with a missed obstacle or a provisional miss that is on no label."""
    reports = list(recording.through(recording.stage(Settings())))
    samples = Samples.join([report.samples for report in reports])
    samples = samples[np.argsort(samples.time, kind="stable")]
    counts = Counter()
    for name in np.unique(labelled.class_name):
        counts.update(_of_class(samples.of_class(name), labelled.of_class(name), labels))
    for report in (each for each in reports if each.is_frame):
        distances = labels.distance[rows_at(labels.time, report.stamp)]
        alarms = [report.missed_obstacle, *report.provisional.distance[report.provisional.time == report.stamp]]
        unfounded = any(alarm and not (np.abs(distances - alarm) < SAME_DISTANCE).any() for alarm in alarms)
        fault = report.calibration_fault or any(each.problem for each in report.inputs)
        counts.update({"frames": 1, "false alarms": bool(unfounded or fault)})
    return counts


def _of_class(samples, labelled, labels):
    partner, real = pair_up(samples, labelled, labels)
    ours, theirs = samples[partner[partner >= 0]], labelled[partner >= 0]
    ids = set(zip(theirs.track.tolist(), ours.track.tolist(), strict=True))
    return {
        "labels": len(labelled),
        "sampled": len(ours),
        "evidence": ours.evidence.sum(),
        "error": np.abs(ours.quality - theirs.quality).sum(),
        "misses": np.sum(labelled.quality < MISS),
        "misses found": np.sum((theirs.quality < MISS) & (ours.quality < SEEN_AS_MISS)),
        "samples": len(samples),
        "false misses": np.sum((samples.quality < MISS) & ~real),
        "objects": len(dict(ids)),
        "extra ids": len(ids) - len(dict(ids)),
    }
