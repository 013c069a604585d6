from dataclasses import replace

import numpy as np
import pytest
from support.reference import record, run

from pcd_ros.sensors.types import Cloud

PARKED = "{duration: 8, speed: 10, radar: {rate: 0}, actors: [{kind: sedan, x: 95, y: -3}%s]}"
FOUND_FROM = 3.0  # s, when the LiDAR first has returns from the car


def late_to_see_the_car(text):
    recording = record(text)

    def hide(now, topic, cloud):
        elapsed = now - recording.start
        on_the_car = np.abs(cloud.points[:, 0] - (95 - 10 * elapsed)) < 6
        on_the_car &= np.abs(cloud.points[:, 1] + 3) < 2
        return [(now, topic, replace(cloud, points=cloud.points[~on_the_car]) if elapsed < FOUND_FROM else cloud)]

    return recording.changed(Cloud, hide)


def early(result):
    return result.samples[result.samples.time < result.recording.start + FOUND_FROM - 0.01]


def test_the_misses_from_before_the_track_began_are_scored_where_the_car_was():
    result = run(late_to_see_the_car(PARKED % "").seen(within=50))
    samples = early(result)
    assert len(samples) >= 10
    assert not samples.quality.any()
    assert samples.distance == pytest.approx(92.7 - 10 * (samples.time - result.recording.start), abs=1)
    assert len(set(result.samples.track)) == 1
    assert len(set(result.samples.time)) == len(result.samples)


def test_the_hits_from_before_the_track_began_are_hits():
    assert np.median(early(run(late_to_see_the_car(PARKED % "").seen())).quality) > 0.5


def test_a_car_that_was_hidden_before_its_track_began_was_not_missed():
    result = run(late_to_see_the_car(PARKED % ", {kind: truck, x: 60, y: -2.2}").seen(within=50))
    assert not (early(result).distance > 65).any()
