"""One way to say which detection is whose, whether all objects are known at once or one by one."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pcd_ros.scoring.matching import FrameMatching, assign


def frame(seed, objects, detections):
    random = np.random.default_rng(seed)
    overlap = random.random((objects, detections)) * (random.random((objects, detections)) < 0.5)
    return overlap, random.uniform(0.1, 1, detections), random.random(objects) < 0.7


@given(st.integers(0, 1 << 30), st.integers(1, 8), st.integers(0, 8))
def test_objects_that_are_scored_one_by_one_get_what_they_would_get_together(seed, objects, detections):
    overlap, confidence, scorable = frame(seed, objects, detections)
    together, ids = assign(overlap, confidence, scorable), np.arange(objects) + 10
    live = FrameMatching(overlap, confidence, scorable, ids)
    for row in np.random.default_rng(seed).permutation(np.flatnonzero(scorable)):
        assert live.settle(overlap[[row]], ids[[row]]).row == together.row[row]


@given(st.integers(0, 1 << 30), st.integers(0, 8), st.integers(0, 8))
def test_no_detection_goes_to_two_objects(seed, objects, detections):
    rows = assign(*frame(seed, objects, detections)).row
    assert len(set(rows[rows >= 0])) == np.count_nonzero(rows >= 0)


def test_a_hidden_object_does_not_take_a_detection_that_fits_the_one_in_front():
    matches = assign(np.array([[0.6], [0.9]]), np.ones(1), np.array([True, False]))
    assert matches.row.tolist() == [0, -1]
