from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.two_detectors import detected, traffic
from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.tools.compare.pairing import pair

DRIVE = detected(traffic(12), 0)


@given(st.integers(0, 999), st.booleans(), st.booleans(), st.booleans())
def test_rows_find_their_partners_whatever_their_order_and_ids(seed, other_ids, with_boxes, with_times):
    random = np.random.default_rng(seed)
    drive = replace(DRIVE, box=DRIVE.box * with_boxes, time=DRIVE.time * with_times)
    other = replace(drive, track=random.permutation(12)[drive.track]) if other_ids else drive
    pairs = pair(drive, other[random.permutation(len(drive))])
    assert len(pairs) == len(drive)
    assert pairs.in_both.all()
    np.testing.assert_array_equal(pairs.baseline.quality, pairs.candidate.quality)


def test_another_reference_is_paired_by_its_boxes():
    loose = replace(
        DRIVE, track=DRIVE.track + 50, distance=DRIVE.distance + 2, box=DRIVE.box + 2, time=DRIVE.time + 5e-4
    )
    pairs = pair(DRIVE, loose)
    np.testing.assert_array_equal(pairs.candidate_track, pairs.baseline_track + 50)


def test_an_object_that_one_run_never_scored_is_missed_by_it():
    pairs = pair(DRIVE[DRIVE.track != 3], DRIVE[DRIVE.track != 5])
    assert len(pairs) == len(DRIVE)
    assert len(set(pairs.baseline.track)) == 12
    assert not pairs.baseline.quality[pairs.candidate_track == 3].any()
    assert not pairs.candidate.quality[pairs.baseline_track == 5].any()
    assert pairs.baseline.quality[pairs.baseline_track == 5].any()
    assert not pair(DRIVE, NO_SAMPLES).candidate.quality.any()


def test_frames_that_a_slower_detector_skipped_are_no_misses():
    slow = DRIVE[np.round(DRIVE.time * 10) % 3 == 0]
    for pairs in (pair(DRIVE, slow), pair(slow, DRIVE)):
        assert (len(pairs), pairs.in_both.all()) == (len(slow), True)


@pytest.mark.parametrize("side", [0, 1])
def test_ids_that_keep_changing_in_one_run_add_no_objects(side):
    runs = [DRIVE, DRIVE]
    runs[side] = replace(DRIVE, track=np.arange(len(DRIVE)) // 5)
    assert len(set(pair(*runs).baseline.track)) == 12


def test_cameras_are_kept_apart_and_the_class_is_that_of_the_better_detection():
    def run(quality, names):
        return Samples.of([20.0, 20.0], quality, camera=["/front", "/rear"], class_name=names, box=[0, 0, 9, 9])

    pairs = pair(run([0.9, 0.0], ["cyclist", "vehicle"]), run([0.0, 0.5], "pedestrian")[::-1])
    assert pairs.baseline.class_name.tolist() == ["cyclist", "pedestrian"]
    assert pairs.candidate.quality.tolist() == [0.0, 0.5]


def test_rows_without_boxes_are_paired_by_their_place_on_the_ground():
    baseline = Samples.of([20.0, 20.2], [0.1, 0.2], track=[1, 2], bearing=[0.2, -0.2])
    candidate = Samples.of([21.2, 20.1], [0.1, 0.2], track=[8, 9], bearing=[0.21, -0.19])
    assert pair(baseline, candidate).candidate_track.tolist() == [8, 9]
