from dataclasses import replace

import numpy as np
import pytest
from support.reference import record, run

from pcd_ros.samples import Samples
from pcd_ros.sensors.types import Detections, Role

FOLLOWING = "{duration: 12, actors: [{kind: sedan, x: 30, speed: 12}]}"
APPROACHED = "{duration: 7, speed: 10, actors: [{kind: sedan, x: 80}]}"


def provisional(result):
    return Samples.join([report.provisional for report in result.frames])


@pytest.mark.parametrize("lost", [(), (Role.RADAR,), (Role.LIDAR,)])
def test_a_moving_car_that_the_camera_never_sees_is_a_miss(lost):
    result = run(record(FOLLOWING).seen(within=0).without(*lost))
    assert result.figures()["misses_found"] > 0.9
    assert result.figures()["tracks_per_object"] == 1


def test_a_walker_that_the_camera_never_sees_is_a_miss():
    crossing = record("{duration: 4, speed: 0, actors: [{kind: pedestrian, x: 20, y: -3, heading: 90, speed: 1.4}]}")
    assert run(crossing.seen(within=0)).figures("pedestrian")["misses_found"] > 0.9


def test_a_parked_car_that_the_camera_never_sees_is_a_miss_by_its_shape():
    parked = record("{duration: 5, actors: [{kind: hatchback, x: 65, y: -3.2}]}")
    result = run(parked.seen(within=0))
    assert result.figures()["misses_found"] > 0.8
    assert not len(result.frames[-1].provisional)


def test_a_car_standing_in_the_path_is_a_provisional_miss_from_its_shape_until_its_verdict():
    result = run(record(APPROACHED).seen(within=0))
    waiting = [report for report in result.frames if len(report.provisional)]
    assert len(waiting) >= 4
    assert not any(len(report.samples) for report in waiting)
    assert result.samples.distance.max() > 60
    assert not len(result.reports[-1].provisional)
    assert result.figures()["misses_found"] > 0.8


@pytest.mark.parametrize(
    "scene",
    [
        APPROACHED,
        "{duration: 6, speed: 10, actors: [{kind: runner, x: 55, y: -4, speed: 4}]}",
        FOLLOWING,
    ],
    ids=["approached", "of two classes", "followed"],
)
def test_a_detection_makes_no_frame_final_sooner_than_a_miss_would(scene):
    def final_at(result):
        """By the time of each frame that is evidence, the stamp of the report that brought it."""
        return {time: each.stamp for each in result.reports for time in each.samples.time[each.samples.evidence]}

    found, missed = (final_at(run(record(scene).seen(within))) for within in (np.inf, 0))
    assert len(found) > 10
    assert all(missed.get(time, np.inf) <= stamp for time, stamp in found.items())


def test_a_person_who_is_passed_unconfirmed_still_counts():
    result = run(record("{duration: 4, actors: [{kind: pedestrian, x: 35, y: -4}]}").seen(within=0))
    assert set(result.samples.class_name) == {"pedestrian"}
    assert result.samples.evidence.all()
    assert result.figures("pedestrian")["misses_found"] > 0.8


@pytest.mark.parametrize("weather", ["{}", "{rain: {kind: rain, rate: 100}}"])
def test_poles_hedges_and_rain_give_no_samples_and_leave_no_misses(weather):
    result = run(record(f"{{duration: 5, poles: true, traffic: {{hedges: 60}}, weather: {weather}}}").seen())
    assert not len(result.samples)
    assert not (provisional(result).distance < 25).any()


def test_a_hidden_car_gives_no_sample_and_says_why():
    scene = "{duration: 2, actors: [{kind: truck, x: 20, speed: 12}, {kind: sedan, x: 45, y: 2.4, speed: 12}]}"
    result = run(record(scene).seen())
    assert result.samples.distance.max() < 25
    assert "hidden" in {view.unscored for view in result.frames[-1].references}


def test_a_car_that_the_border_cuts_gives_no_sample_and_says_why():
    result = run(record("{duration: 2.5, actors: [{kind: sedan, x: 30, y: -3.2}]}").seen())
    assert result.samples.distance.min() > 7
    assert "cut by the border" in {view.unscored for report in result.frames for view in report.references}


@pytest.mark.parametrize("lost", [(Role.LIDAR,), (Role.LIDAR, Role.RADAR)])
def test_a_car_that_we_follow_keeps_its_id_through_dropouts(lost):
    recording = record(FOLLOWING).seen().without(*lost, between=(2, 2.6)).without(*lost, between=(4, 10))
    samples = run(recording).samples
    assert len(set(samples.track)) == 1
    assert samples.time.max() > recording.start + 11.5


@pytest.mark.parametrize("lost", [(), (Role.LIDAR,)])
def test_the_reference_box_is_not_taken_from_the_detection_that_it_scores(lost):
    recording = record(FOLLOWING).without(*lost)
    steady = run(recording.seen()).samples
    jolted = run(recording.seen(shift=lambda elapsed: (0, 5 * (elapsed > 11.7)))).samples
    assert np.array_equal(steady.box, jolted.box)
    assert jolted.quality[-1] < steady.quality[-1]


def test_a_pedestrian_whom_the_camera_took_for_a_far_car_becomes_a_pedestrian():
    walk = record("{duration: 8, speed: 8, actors: [{kind: pedestrian, x: 80, y: -2, heading: 90, speed: 0.4}]}")

    def mistake(now, topic, found):
        if now - walk.start > 4:
            return [(now, topic, found)]
        middle, height = found.box[:, ::2].mean(axis=1), found.box[:, 3] - found.box[:, 1]
        box = np.column_stack([middle - 0.55 * height, found.box[:, 1], middle + 0.55 * height, found.box[:, 3]])
        return [(now, topic, replace(found, box=box, class_name=np.full(len(box), "vehicle")))]

    samples = run(walk.seen().changed(Detections, mistake)).samples
    assert set(samples[samples.distance < 35].class_name) == {"pedestrian"}
