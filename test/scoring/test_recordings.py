"""Real LiDAR and radar. The detector is made from the labels, so these test the reference alone."""

from functools import cache

import numpy as np
import pytest
from support.reference import run

from benchmarks.range_data import recorded
from pcd_ros.sensors.types import Role


@cache
def recording_of(data, name):
    return recorded(data / "bags" / name)


def test_the_far_cars_on_the_night_highway_are_misses(data):
    result = run(recording_of(data, "night_highway").seen(within=55))
    missed = result.samples.distance[result.samples.quality == 0]
    assert np.count_nonzero((missed > 60) & (missed < 75)) > 15
    assert np.count_nonzero((missed > 108) & (missed < 116)) > 25
    assert result.figures(samples=result.samples[result.samples.evidence])["false_misses"] < 0.03
    assert result.frames[-1].speed == pytest.approx(30, abs=0.5)


@pytest.mark.parametrize("within", [np.inf, 0], ids=["camera", "blind camera"])
def test_a_city_street_gives_its_vehicles_and_not_its_clutter(data, within):
    result = run(recording_of(data, "kitti_city").seen(within))
    figures = result.figures()
    assert figures["coverage"] > 0.75
    assert figures["false_misses"] < 0.03
    assert figures["tracks_per_object"] < 1.3
    assert figures["median_distance_error"] < 0.5
    assert not any(report.calibration_fault for report in result.reports)


def test_the_lidar_alone_gives_the_speed_in_a_city(data):
    recording = recording_of(data, "kitti_city").seen()
    measured, estimated = (
        [report.speed for report in run(each).frames] for each in (recording, recording.without(Role.MOTION))
    )
    errors = [
        abs(ours - theirs) for ours, theirs in zip(estimated, measured, strict=True) if None not in (ours, theirs)
    ]
    assert len(errors) > 0.9 * len(measured)
    assert np.percentile(errors, 90) < 0.6


def test_unrelated_snapshots_with_a_noisy_radar_invent_no_misses(data):
    recording = recording_of(data, "radar_snapshots")
    result = run(recording.seen(within=0))
    assert len(result.frames) == 22
    assert not len(result.samples)
    assert not any(len(report.provisional) for report in result.reports)
