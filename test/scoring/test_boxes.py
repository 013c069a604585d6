"""3D detectors under test."""

from dataclasses import replace

import numpy as np
import pytest
from support.boxes import BOXES, TRUTH, WITNESS, drive, places, rows_of

from pcd_ros.envelope.types import Status
from pcd_ros.scoring.boxes.frames import closeness
from pcd_ros.simulation.drive import EPOCH

SECOND_OPINIONS = ["cloud", "boxes", "witness"]
PARKED = "[{kind: sedan, x: 50, y: -3}, {kind: sedan, x: 60, y: 6.5}, {kind: suv, x: 72, y: -3}]"
STREET = f"{{duration: 5, speed: 10, actors: {PARKED}, detector_3d: %s}}"
FOLLOWING = "{duration: 4, actors: [{kind: sedan, x: 27, speed: 12}], detector_3d: %s}"
HEALTHY = FOLLOWING % "{}"


def of_boxes(change):
    return lambda topic, data: change(data) if topic == BOXES else data


@pytest.mark.parametrize("reference", SECOND_OPINIONS)
def test_the_samples_show_how_far_it_finds_cars(reference):
    result = drive(STREET % "{vehicle: 30}", reference)
    samples = result.evidence
    near, far = samples[samples.distance < 28], samples[samples.distance > 33]
    assert min(len(near), len(far)) > 25
    assert near.quality.min() > 0.6
    assert not far.quality.any()
    assert len(set(samples.track)) == 3
    assert set(samples.camera) == {BOXES}
    assert not samples.box.any()
    assert len({*zip(samples.time, samples.track, strict=True)}) == len(samples)
    assert not result.ghosts
    assert not any(each.unassured for each in result.reports)
    assert Status.FAULT not in {each.status for each in result.envelopes}


@pytest.mark.parametrize("reference", SECOND_OPINIONS)
def test_a_car_that_it_never_finds_is_a_miss_and_an_obstacle(reference):
    result = drive(FOLLOWING % "{failures: {blind: {kind: blind}}}", reference)
    assert len(result.evidence) > 30
    assert not result.evidence.quality.any()
    assert result.evidence.distance == pytest.approx(24.7, abs=2)
    assert [each.missed_obstacle for each in result.reports if each.stamp > EPOCH + 2] == pytest.approx(
        [24.7] * sum(each.stamp > EPOCH + 2 for each in result.reports), abs=2
    )


@pytest.mark.parametrize("reference", SECOND_OPINIONS)
def test_a_car_that_it_holds_is_no_obstacle(reference):
    assert not any(each.missed_obstacle for each in drive(HEALTHY, reference).reports)


@pytest.mark.parametrize("seed", range(3))
def test_with_a_witness_each_empty_frame_is_one_miss_within_seconds(seed):
    lost = np.random.default_rng(seed).random(40) < 0.4
    result = drive(
        HEALTHY, "witness", of_boxes(lambda boxes: rows_of(boxes, slice(not lost[round((boxes.stamp - EPOCH) * 10)])))
    )
    samples = result.evidence[result.evidence.time.argsort()]
    assert (samples.quality == 0).tolist() == lost.tolist()
    assert (samples.scored_at - samples.time).max() < 2.5


def test_alone_it_gets_figures_and_no_range():
    result = drive(STREET % "{vehicle: 30}", "nothing")
    assert result.samples.quality.max() > 0.9
    assert not result.samples[result.samples.distance > 31].quality.any()
    assert "cannot show what it never finds" in result.reports[-1].unassured
    assert "cannot show what it never finds" in result.envelopes[-1].reason
    assert result.envelopes[-1].assured_range == 0


def test_quality_is_confidence_times_closeness():
    def off(boxes):
        pose = boxes.pose.copy()
        pose[:, 1, 3] += 0.5
        return replace(boxes, pose=pose, score=np.full(len(pose), 0.8))

    assert drive(HEALTHY, "boxes", of_boxes(off)).samples.quality == pytest.approx(0.8 * 0.75, abs=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_of_an_object_that_is_not_whole_the_near_face_counts_and_not_the_unseen_length(seed):
    distance, depth, bearing = np.random.default_rng(seed).uniform((10, 3, -3), (80, 8, 3))

    def outline(half):
        return np.array([[(distance + half) * np.cos(bearing), (distance + half) * np.sin(bearing), half, 1.0]])

    by_faces, by_centres = (
        closeness(outline(0.5), np.array([whole]), np.zeros(1), outline(depth))[0, 0] for whole in (False, True)
    )
    assert (by_faces, by_centres) == pytest.approx((1, 0))


@pytest.mark.parametrize("reference", ["boxes", "witness"])
def test_a_radars_objects_need_no_class_and_no_score(reference):
    def as_a_radar(boxes):
        pose = boxes.pose.copy()
        pose[:, 0, 3] -= boxes.size[:, 0] / 2 - 0.5
        nameless = np.full(len(pose), "")
        return replace(
            boxes, pose=pose, size=np.ones((len(pose), 3)), class_name=nameless, score=None, has_classes=False
        )

    samples = drive(HEALTHY, reference, of_boxes(as_a_radar)).evidence
    assert len(samples) > 30
    assert set(samples.class_name) == {"vehicle"}
    assert samples.quality.min() > 0.8


def test_a_flood_of_boxes_finds_nothing():
    grid = np.mgrid[20:35:1.0, -25:25:1.0].reshape(2, -1).T

    def flood(boxes):
        boxes = rows_of(boxes, np.zeros(len(grid), int))
        boxes.pose[:, :2, 3] = grid
        return boxes

    samples = drive(HEALTHY.replace("duration: 4", "duration: 0.6"), "boxes", of_boxes(flood)).samples
    assert len(samples)
    assert not samples.quality.any()


@pytest.mark.parametrize(("degrees", "least"), [(360, 360), (100, 62)])
def test_its_field_of_view_is_where_it_has_had_boxes_and_nothing_outside_is_a_miss(degrees, least):
    passing = "[{kind: sedan, x: 15, y: -3}, {kind: sedan, x: 20, y: 6.5}]"
    result = drive(f"{{duration: 5, actors: {passing}, detector_3d: {{field_of_view: {degrees}}}}}", "boxes")
    assert least <= np.ptp(np.degrees(result.reports[-1].field_of_view)) <= degrees
    assert result.samples.quality.min() > 0.9


def test_with_a_witness_it_is_assured_only_where_that_looks():
    assert np.degrees(drive(HEALTHY, "witness").reports[-1].field_of_view) == pytest.approx((-26, 26))


@pytest.mark.parametrize(("reference", "silent"), [("witness", WITNESS), ("witness", BOXES), ("boxes", TRUTH)])
def test_a_silent_detector_or_second_opinion_is_a_fault(reference, silent):
    result = drive(HEALTHY, reference, lambda topic, data: None if topic == silent and data.stamp > EPOCH + 2 else data)
    assert result.envelopes[-1].status == Status.FAULT
    assert silent in result.envelopes[-1].reason


CARS = ", ".join(f"{{kind: sedan, x: {75 + 12 * at}, y: {(-4, 8)[at % 2]}}}" for at in range(16))
ROWS = f"{{duration: 9, speed: 25, camera: {{rate: 5}}, actors: [{CARS}], %s}}"


def test_a_reference_that_is_made_from_the_detector_gives_no_range():
    text = ROWS % "detector_3d: {rate: 5, vehicle: 50, failures: {third: {kind: blind, share: 0.33}}}"
    free = drive(text, "boxes")
    found = {boxes.stamp: places(boxes) for boxes in free.detections}

    def fused(topic, data):
        if topic != TRUTH:
            return data
        return rows_of(data, np.abs(places(data)[:, None] - found[data.stamp]).min(axis=1, initial=9) < 1)

    assert not any(each.unassured for each in free.reports)
    assert "appear only where the detector has them" in drive(text, "boxes", fused).reports[-1].unassured


def test_objects_that_are_fused_with_the_judged_camera_give_no_range():
    text = ROWS % "detector: {vehicle: 50}"

    def fused(topic, data):
        return rows_of(data, np.abs(places(data)) < 50) if topic == TRUTH else data

    assert not any(each.unassured for each in drive(text, "boxes", under_test=WITNESS).reports)
    assert drive(text, "boxes", fused, under_test=WITNESS).reports[-1].unassured


@pytest.mark.parametrize("are_fused", [True, False])
def test_a_cloud_does_not_cure_fused_objects_and_tells_them_from_ones_that_only_reach_less_far(are_fused):
    tall = ", ".join(f"{{kind: {('sedan', 'sedan', 'van')[at % 3]}, x: {70 + 13 * at}, y: -4}}" for at in range(14))
    failures = "failures: {vans: {kind: blind, taller_than: 1.9}}" if are_fused else ""
    text = f"{{duration: 12, speed: 18, camera: {{rate: 5}}, actors: [{tall}], detector: {{vehicle: 55, {failures}}}}}"

    def without_vans(topic, data):
        return rows_of(data, (np.abs(places(data)) < 45) & (data.size[:, 2] < 1.9)) if topic == TRUTH else data

    assert bool(drive(text, "boxes and cloud", without_vans, under_test=WITNESS).reports[-1].unassured) == are_fused


def test_a_witness_that_has_gone_blind_gives_no_range():
    def blind(topic, data):
        return rows_of(data, slice(0)) if topic == WITNESS and data.stamp > EPOCH + 3 else data

    reports = drive(ROWS % "detector_3d: {rate: 5}", "witness", blind).reports
    assert not any(each.unassured for each in reports if each.stamp < EPOCH + 3)
    assert f"the witness {WITNESS} finds none" in reports[-1].unassured


def test_beyond_the_view_of_the_point_clouds_nothing_is_a_miss_or_assured():
    oncoming = "[{kind: sedan, x: 50, y: 3.5, heading: 180, speed: 14}]"
    result = drive(f"{{duration: 4, speed: 12, actors: {oncoming}, detector_3d: {{}}}}", "cloud")
    assert len(result.evidence) > 10
    assert result.evidence.quality.min() > 0
    assert np.ptp(np.degrees(result.reports[-1].field_of_view)) <= 91
