"""An obstacle limits the range while the detector does not hold it, and is no missed road user."""

from dataclasses import replace

import numpy as np
import pytest
from support.reference import each, record, run

from pcd_ros.sensors.types import Cloud, Detections

PERSON = "{duration: 3, speed: 4, actors: [{kind: pedestrian, x: 30, heading: 90}]}"


def obstacles(recording):
    return np.array([report.missed_obstacle for report in run(recording).frames])


def test_a_truck_across_the_road_counts_by_its_outline():
    scene = "{duration: 2, speed: 5, actors: [{kind: truck, x: 40, y: -3, heading: 90}]}"
    assert obstacles(record(scene).seen(within=0))[-1] == pytest.approx(29.5, abs=1.5)


@pytest.mark.parametrize(("heading", "counts"), [(90, True), (-90, False), (180, False)])
def test_someone_counts_from_when_they_walk_toward_the_path(heading, counts):
    scene = (
        f"{{duration: 1.8, speed: 8, actors: [{{kind: pedestrian, x: 40, y: -4.5, heading: {heading}, speed: 1.4}}]}}"
    )
    assert obstacles(record(scene).seen(within=0)).any() == counts


@pytest.mark.parametrize(
    ("confidences", "is_held"), [([0.25], False), ([0.95, 0.0], False), ([0.95] * 9 + [0.0], True)]
)
def test_it_is_held_only_while_its_recent_frames_meet_the_rule(confidences, is_held):
    frames = iter(confidences * 20)
    weakened = each(lambda found: replace(found, confidence=np.full(len(found.box), next(frames))))
    limited = obstacles(record(PERSON).seen().changed(Detections, weakened))[6:] > 0
    assert not limited.any() if is_held else limited.all()


@pytest.mark.parametrize(
    "actors",
    [
        "[{kind: hedge, x: 25, heading: 90}]",
        "[{kind: wall, x: 25, heading: 90}]",
        "[" + ", ".join(f"{{kind: bollard, x: {12 + 4 * number}, y: -1.8}}" for number in range(4)) + "]",
    ],
    ids=["hedge", "wall", "bollards"],
)
def test_what_no_detector_looks_for_is_never_evidence(actors):
    result = run(record(f"{{duration: 4, speed: 4, actors: {actors}}}").seen())
    assert not result.samples.evidence.any() and not len(result.frames[-1].provisional)
    assert bool(result.frames[-1].missed_obstacle) != ("bollard" in actors)


@pytest.mark.parametrize(("rows", "abreast"), [(1, 2), (1, 3), (2, 2)])
def test_a_group_of_detected_people_is_no_missed_road_user(rows, abreast):
    people = [
        f"{{kind: pedestrian, x: {55 + row}, y: {-4.6 - 0.7 * side}, speed: 1.3}}"
        for row in range(rows)
        for side in range(abreast)
    ]
    samples = run(record(f"{{duration: 5, speed: 10, actors: [{', '.join(people)}]}}").seen(within=40)).samples
    evidence = samples[samples.evidence]
    assert set(evidence.class_name) <= {"pedestrian"} and np.sum(evidence.quality[evidence.distance < 38] < 0.2) <= 3


def test_a_child_in_the_lane_that_is_never_found_is_a_miss():
    samples = run(record("{duration: 4, speed: 6, actors: [{kind: child, x: 28, y: -1.6}]}").seen(within=0)).samples
    assert samples.evidence.sum() > 5 and set(samples.class_name) == {"pedestrian"}


def test_frames_in_which_a_persons_track_was_on_a_whole_group_are_no_misses():
    recording = record("{duration: 7, speed: 1, actors: [{kind: pedestrian, x: 22, y: -3}]}").seen()

    def with_others_until_they_leave(cloud):
        person = cloud.points[(cloud.points[:, 2] > cloud.points[:, 2].min() + 0.3) & (cloud.points[:, 0] < 25)]
        others = [person + np.float32([0, 0.4 * place, 0]) for place in range(1, 6)]
        return replace(cloud, points=np.vstack([cloud.points, *others])) if cloud.stamp < recording.start + 2 else cloud

    samples = run(recording.changed(Cloud, each(with_others_until_they_leave))).samples
    evidence = samples[samples.evidence]
    assert len(evidence) > 5 and np.all(evidence.quality > 0.35)
