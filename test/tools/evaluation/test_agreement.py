import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcd_ros.recordings.labels import Labels
from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.scoring.matching import match_detections
from pcd_ros.sensors.types import Detections
from pcd_ros.tools.evaluation.agreement import compare
from pcd_ros.tools.evaluation.labelled import score_labels

CAR, BEHIND, IGNORED = [0.0, 0, 100, 100], [50.0, 0, 150, 100], [500.0, 0, 700, 100]


def labels_of(*rows):
    time, track, name, distance, box, occluded = map(np.array, zip(*rows, strict=True))
    return Labels(time, track, name, distance, box, occluded, np.zeros(len(rows), int))


def found(stamp, *boxes, name="vehicle"):
    return Detections(stamp, "", np.reshape(boxes, (-1, 4)), np.full(len(boxes), 0.8), np.full(len(boxes), name))


@pytest.fixture
def drive():
    """One car in ten frames, missed in the farthest four, and a region without labels."""
    rows = [(float(frame), 1, "vehicle", 10.0 + 5 * frame, CAR, 0) for frame in range(10)]
    labels = labels_of(*rows, (0.0, -1, "ignore", np.nan, IGNORED, 0))
    return labels, score_labels(labels, [found(frame, *[CAR] * (frame < 6)) for frame in range(10)])


def test_a_label_is_a_sample_and_a_miss_is_zero(drive):
    assert drive[1].quality.tolist() == [0.8] * 6 + [0] * 4


def test_a_hidden_labels_detection_is_not_credited_to_its_neighbour():
    labels = labels_of((1.0, 1, "vehicle", 10.0, CAR, 0), (1.0, 2, "vehicle", 20.0, BEHIND, 2))
    assert score_labels(labels, [found(1.0, BEHIND)]).quality.tolist() == [0]


def test_a_hidden_label_does_not_take_the_detection_of_the_object_that_hides_it():
    almost = [10.0, 0, 110, 100]
    labels = labels_of((1.0, 1, "vehicle", 10.0, CAR, 0), (1.0, 2, "vehicle", 20.0, almost, 2))
    assert score_labels(labels, [found(1.0, almost)]).iou == pytest.approx([90 / 110])


def test_another_class_is_a_miss_and_a_frame_without_detections_is_no_sample():
    labels = labels_of((1.0, 1, "vehicle", 10.0, CAR, 0), (2.0, 1, "vehicle", 9.0, CAR, 0))
    assert score_labels(labels, [found(1.0004, CAR, name="pedestrian")]).quality.tolist() == [0]


@given(st.integers(0, 6), st.integers(0, 6), st.integers(0, 99))
def test_matching_is_one_to_one(objects, detections, seed):
    corners = np.random.default_rng(seed).uniform(0, 50, (objects + detections, 2))
    box = np.hstack([corners, corners + 40])
    matches = match_detections(box[:objects], np.full(objects, "vehicle"), found(0, *box[objects:]))
    rows = matches.row[matches.row >= 0].tolist()
    assert len(rows) == len(set(rows))
    assert np.array_equal(matches.iou > 0, matches.row >= 0)


def test_labels_agree_with_themselves(drive):
    labels, labelled = drive
    figures = compare(labelled, labelled, labels)["vehicle"]
    assert (figures["coverage"], figures["mean_absolute_error"], figures["apcd_error"]) == (1, 0, 0)
    assert figures["falls_short"] == []


def test_each_figure_measures_its_own_fault(drive):
    labels, labelled = drive
    ours = labelled[:8]
    ours = replace(ours, quality=ours.quality / 2, distance=ours.distance + 2, track=np.arange(8) // 4)
    invented = Samples.of([30, 30], 0, 0, time=0.0, track=9, box=[[300, 0, 400, 100], [550, 0, 650, 100]])
    figures = compare(Samples.join([ours, invented]), labelled, labels)["vehicle"]
    assert figures["coverage"] == 0.8
    assert figures["mean_signed_error"] == pytest.approx(-0.3)
    assert figures["median_distance_error"] == 2
    assert figures["tracks_per_object"] == 2
    assert figures["misses_found"] == 0.5
    assert figures["false_misses"] == 0.1
    assert "coverage" not in figures["falls_short"]
    assert "false_misses" in figures["falls_short"]


def test_no_samples_give_a_table_without_nan(drive):
    labels, labelled = drive
    table = json.loads(json.dumps(compare(NO_SAMPLES, labelled, labels), allow_nan=False))
    assert table["vehicle"]["coverage"] == 0
    assert table["vehicle"]["mean_absolute_error"] is None
