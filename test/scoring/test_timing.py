"""Sweeps take time and stamps are off. Neither may cost quality, or pass for a turned camera."""

from dataclasses import replace

import numpy as np
import pytest
from support.reference import each, record, run

from pcd_ros.sensors.types import Cloud, Detections, ImageHealth, Role

STREET = """
duration: 6
poles: true
radar: {rate: 0}
camera: {rate: 10}
lidar: {%s}
traffic: {parked: 70}
actors: [{kind: sedan, x: 70, y: 3.5, heading: 180, speed: 10}]
"""


def street(lidar=""):
    return record(STREET % lidar).seen()


def assert_as_good_as_on_time(result, settled=0.0):
    late, on_time = (each.samples for each in (result, run(street())))
    late, on_time = (samples[samples.time > result.recording.start + settled] for samples in (late, on_time))
    assert len(late) > 0.85 * len(on_time)
    assert late.quality.mean() == pytest.approx(on_time.quality.mean(), abs=0.05)
    assert not any(report.calibration_fault for report in result.reports)
    assert not result.problems()


@pytest.mark.parametrize("stamp", ["start", "end"])
def test_each_points_own_time_is_used(stamp):
    assert_as_good_as_on_time(run(street(f"sweep_time: 0.1, point_times: true, stamp: {stamp}")))


@pytest.mark.parametrize("offset", [-0.4, -0.1, 0.1, 0.4])
def test_an_offset_between_lidar_and_camera_is_found_from_the_data(offset):
    shifted = street().changed(Cloud, each(lambda cloud: replace(cloud, stamp=cloud.stamp + offset)))
    assert_as_good_as_on_time(run(shifted), settled=2)


def test_a_detector_that_stamps_late_is_named_and_its_delay_is_latency():
    def late(now, topic, found):
        return [(now + 0.33, topic, replace(found, stamp=found.stamp + 0.33))]

    result = run(street().changed(Detections, late))
    assert_as_good_as_on_time(result, settled=2)
    assert "before their stamps" in result.stage.warnings["/detections"]
    assert result.frames[-10].detector_latency == pytest.approx(0.33, abs=0.08)


def test_half_sweeps_are_joined():
    def halves(now, topic, cloud):
        left = cloud.points[:, 1] > 0
        second = replace(cloud, stamp=cloud.stamp + 0.05, points=cloud.points[~left] - [0.6, 0, 0])
        return [(now, topic, replace(cloud, points=cloud.points[left])), (now + 0.05, topic, second)]

    assert_as_good_as_on_time(run(street().changed(Cloud, halves)))


def test_lost_images_do_not_put_the_detectors_stamps_in_doubt():
    lossy = street().without(Role.IMAGE, between=(2, 3.5))
    lossy = lossy.changed(ImageHealth, lambda *event: [event] * bool(round(event[0] * 10) % 3))
    result = run(lossy)
    assert not any(each.problem for report in result.reports for each in report.inputs)
    assert not result.stage.warnings


def test_a_lone_person_whose_box_is_narrow_makes_no_offset():
    def narrow(found):
        middle, half = found.box[:, ::2].mean(axis=1), np.diff(found.box[:, ::2])[:, 0] / 3
        return replace(found, box=np.column_stack([middle - half, found.box[:, 1], middle + half, found.box[:, 3]]))

    ahead = record("{duration: 4, speed: 8, camera: {rate: 10}, actors: [{kind: pedestrian, x: 45, heading: 90}]}")
    result = run(ahead.seen().changed(Detections, each(narrow)))
    assert not result.stage.warnings
    assert max(report.detector_latency for report in result.frames) < 0.1
