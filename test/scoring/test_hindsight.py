from dataclasses import replace

import numpy as np
import pytest
from support.reference import each, record, run

from pcd_ros.sensors.types import Cloud, Detections, Objects

PARKED = "{duration: 8, speed: 10, radar: {rate: 0}, actors: [{kind: sedan, x: 95, y: -3}%s]}"
FOUND_FROM = 3.0  # s, when the LiDAR first has returns from the car


def late_to_see_the_car(text, x=95, until=np.inf):
    recording = record(text)

    def hide(now, topic, cloud):
        elapsed = now - recording.start
        on_the_car = np.abs(cloud.points[:, 0] - (x - 10 * elapsed)) < 6
        on_the_car &= np.abs(cloud.points[:, 1] + 3) < 2
        is_seen = FOUND_FROM <= elapsed < until
        return [(now, topic, cloud if is_seen else replace(cloud, points=cloud.points[~on_the_car]))]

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


def test_what_was_only_glimpsed_is_not_taken_to_have_stood_there_all_along():
    glimpsed = late_to_see_the_car(
        "{duration: 8, speed: 10, radar: {rate: 0}, actors: [{kind: sedan, x: 60, y: -3}]}", 60, 3.75
    )
    result = run(glimpsed.seen())
    assert len(result.samples) and not len(early(result))


def test_the_hits_from_before_the_track_began_are_hits():
    assert np.median(early(run(late_to_see_the_car(PARKED % "").seen())).quality) > 0.5


def test_a_car_that_was_hidden_before_its_track_began_was_not_missed():
    result = run(late_to_see_the_car(PARKED % ", {kind: truck, x: 60, y: -2.2}").seen(within=50))
    assert not (early(result).distance > 65).any()


FOLLOWING = "{duration: 8, lidar: {rate: 0}, radar: {rate: 0}, camera: {rate: 10}, actors: [%s]}"
AHEAD = "{kind: sedan, x: 30, speed: 12}"


def losing(recording, kind, when):
    """With nothing in the messages of a kind at the times, in seconds into the drive, that `when` picks."""

    def lose(data):
        if not when(round(data.stamp - recording.start, 2)):
            return data
        return replace(data, **{key: value[:0] for key, value in vars(data).items() if isinstance(value, np.ndarray)})

    return recording.changed(kind, each(lose))


def times(result, chosen):
    return np.sort(result.samples.time[chosen] - result.recording.start).round(1).tolist()


@pytest.mark.parametrize("seed", range(4))
def test_frames_in_which_the_reference_fails_with_the_camera_are_misses(seed):
    random = np.random.default_rng(seed)
    gaps = [(start, start + random.integers(1, 15)) for start in (random.integers(10, 20), random.integers(40, 45))]
    lost = [frame / 10 for start, stop in gaps for frame in range(start, stop)]
    result = run(losing(record(FOLLOWING % AHEAD, truth=True).seen(), (Objects, Detections), lost.__contains__))
    samples = result.samples
    assert times(result, samples.quality == 0) == lost
    assert len(samples) == len(set(samples.time)) == 80
    assert samples.evidence.all()
    assert (samples.scored_at - samples.time).max() < 1.7


def test_frames_in_which_only_the_reference_fails_are_hits():
    crossing = record(FOLLOWING % "{kind: pedestrian, x: 110, y: -4, heading: 90, speed: 1.4}", truth=True).seen()
    whole, holed = run(crossing), run(losing(crossing, Objects, lambda time: 3 < time < 4.5))
    assert times(holed, slice(None)) == times(whole, slice(None))
    assert holed.samples.quality.min() > whole.samples.quality.min() - 0.05


def test_an_object_is_followed_for_a_second_before_and_after_its_boxes():
    drive = losing(record(FOLLOWING % AHEAD, truth=True).seen(), (Objects, Detections), lambda time: not 2 <= time < 5)
    result = run(drive)
    assert times(result, result.samples.quality == 0) == [frame / 10 for frame in (*range(10, 20), *range(50, 60))]


def test_a_reference_that_loses_a_busy_street_all_at_once_says_nothing_of_it():
    busy = ", ".join(f"{{kind: sedan, x: 30, y: {y}, speed: 12}}" for y in (-3.5, 0, 3.5))
    result = run(losing(record(FOLLOWING % busy, truth=True).seen(), (Objects, Detections), lambda time: time >= 4))
    assert result.samples.quality.min() > 0.5
