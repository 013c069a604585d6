"""Detectors that go silent, flood the image, or overlook what is in the path."""

from dataclasses import replace

import numpy as np
import pytest
from support.reference import each, record, run

from pcd_ros.sensors.types import Detections

EXTERNAL = {"inputs": {"detections": "/detections"}}
PULLING_AWAY = "{duration: 5, actors: [{kind: sedan, x: 25, speed: 17}]}"
FOLLOWING = "{duration: 4, actors: [{kind: sedan, x: 30, speed: 12}]}"


def test_a_detector_that_sends_nothing_when_it_finds_nothing_gets_its_misses():
    answering = record(PULLING_AWAY).seen(within=32)
    silent = run(answering.changed(Detections, lambda *event: [event] * len(event[2].box)), **EXTERNAL).samples
    assert np.count_nonzero(silent.quality == 0) >= 8
    assert silent.quality == pytest.approx(run(answering).samples.quality[: len(silent)])


def test_a_detector_that_skips_frames_has_not_missed_them():
    following = record(FOLLOWING).seen()
    every_third = following.changed(Detections, lambda *event: [event] * (round(event[0] * 5) % 3 == 0))
    samples = run(every_third, **EXTERNAL).samples
    assert len(samples) >= 5
    assert samples.quality.all()


@pytest.mark.parametrize("boxes", [300, 2000])
def test_a_flood_of_boxes_finds_nothing(boxes):
    random = np.random.default_rng(0)

    def flood(found):
        middle, half = random.uniform([0, 200], [960, 400], (boxes, 2)), random.uniform(15, 45, (boxes, 2))
        box = np.hstack([middle - half, middle + half])
        return replace(found, box=box, confidence=np.full(boxes, 0.95), class_name=np.full(boxes, "vehicle"))

    samples = run(record(FOLLOWING).seen().changed(Detections, each(flood))).samples
    assert len(samples) > 15
    assert np.mean(samples.quality > 0) < 0.15


@pytest.mark.parametrize("kind", ["sedan", "covered", "child", "van", "truck"])
def test_what_stands_in_the_path_and_is_not_detected_is_reported_with_its_distance(kind):
    result = run(record(f"{{duration: 3, speed: 4, actors: [{{kind: {kind}, x: 30}}]}}").seen(within=0))
    assert not any(report.missed_obstacle for report in result.frames[:2])
    assert result.frames[-1].missed_obstacle == pytest.approx(17, abs=3)


@pytest.mark.parametrize(("aside", "within"), [(0, np.inf), (-3.5, 0)], ids=["detected", "beside the path"])
def test_nothing_else_is_a_missed_obstacle(aside, within):
    scene = f"{{duration: 3, speed: 4, poles: true, actors: [{{kind: sedan, x: 30, y: {aside}}}]}}"
    assert not any(report.missed_obstacle for report in run(record(scene).seen(within)).reports)


def test_a_child_in_the_lane_is_reported_while_it_has_only_a_few_returns():
    scene = "{duration: 4, speed: 13, camera: {rate: 10}, actors: [{kind: child, height: 1.0, x: 70}]}"
    assert max(report.missed_obstacle for report in run(record(scene).seen(within=0)).frames) > 35


def test_a_van_is_not_held_by_a_box_that_would_do_only_for_a_pedestrian():
    def doubtful(found):
        return replace(found, confidence=np.full(len(found.box), 0.47))

    recording = record("{duration: 3, speed: 4, actors: [{kind: van, x: 30}]}").seen()
    assert run(recording.changed(Detections, each(doubtful))).frames[-1].missed_obstacle == pytest.approx(16, abs=3)


def test_a_missed_person_whom_we_have_reversed_up_to_still_counts_while_we_stand():
    scene = """{duration: 6, speed: [[0, -1], [2.5, -1], [3, 0]], camera: {yaw: 180}, radar: {rate: 0},
        lidar: {field_of_view: 360, step: 0.4}, actors: [{kind: pedestrian, x: -12}]}"""
    assert run(record(scene).seen(within=0)).frames[-1].missed_obstacle == pytest.approx(9, abs=1)
