from dataclasses import replace

import pytest
from support.envelope import CLEAR, Vehicle, ranges, vehicles_only

from pcd_ros.envelope.stage import EnvelopeStage
from pcd_ros.envelope.types import Status
from pcd_ros.samples import Samples


def healthy(detector_period=0.1):
    """A vehicle at 10 Hz with a range, from twenty flawless objects."""
    vehicle = Vehicle(detector_period=detector_period, step=0.1)
    envelope = vehicle.drive(2.1, Samples.of([50.0] * 20, 0.9, time=2.0, track=range(20)))[-1]
    assert (envelope.status, envelope.assured_range) == (Status.OK, 50)
    return vehicle


def seconds_to_fault(envelopes):
    return 0.1 * (1 + [envelope.status for envelope in envelopes].index(Status.FAULT))


def test_with_no_input_it_waits_and_then_says_what_is_silent():
    stage = EnvelopeStage(vehicles_only(), 100.0)
    early, late = stage.update(100.1), stage.update(102.0)
    assert (early.status, early.assured_range, early.reason) == (Status.NO_EVIDENCE, 0, "waiting for the camera")
    assert (late.status, late.assured_range) == (Status.FAULT, 0)
    assert "camera silent" in late.reason and "quality node silent" in late.reason


@pytest.mark.parametrize(
    ("silent", "cause", "period"),
    [
        ({"image", "detections"}, "camera silent", 0.1),
        ({"detections"}, "detector /detections silent", 0.1),
        ({"detections"}, "detector /detections silent", 1.0),
        ({"lidar", "radar"}, "LiDAR /lidar silent", 0.1),
        ({"quality"}, "quality node silent", 0.1),
    ],
)
def test_silence_is_a_fault_within_half_a_second_and_a_period_and_it_recovers(silent, cause, period):
    vehicle = healthy(period)
    vehicle.silent = silent
    envelopes = vehicle.drive(3)
    assert seconds_to_fault(envelopes) <= 0.5 + period + 1e-9
    assert envelopes[-1].reason.startswith(cause)
    assert {(each.status, each.assured_range, each.max_speed) for each in envelopes[-1].estimates} == {
        (Status.FAULT, 0, 0)
    }
    vehicle.silent = set()
    envelopes = vehicle.drive(1)
    assert envelopes[-1].status == Status.OK and 0 < ranges(envelopes).max() <= 50


@pytest.mark.parametrize("period", [0.2, 0.5, 1.0, 2.0])
def test_a_slow_detector_is_no_fault(period):
    assert Status.FAULT not in {envelope.status for envelope in healthy(period).drive(6)}


@pytest.mark.parametrize("role", ["lidar", "radar", "motion"])
def test_an_input_that_another_stands_in_for_is_a_warning(role):
    vehicle = healthy()
    vehicle.silent = {role}
    envelope = vehicle.drive(2)[-1]
    assert (envelope.status, envelope.assured_range) == (Status.OK, 50)
    assert [f"/{role} silent" in warning for warning in envelope.warnings] == [True]


def test_a_lost_twist_is_a_fault_while_nothing_else_tells_the_motion():
    vehicle = healthy()
    vehicle.report = replace(vehicle.report, speed=None)
    assert vehicle.drive(1)[-1].assured_range == 50
    vehicle.silent = {"motion"}
    envelope = vehicle.drive(1)[-1]
    assert (envelope.status, envelope.assured_range) == (Status.FAULT, 0) and "/motion silent" in envelope.reason


def test_a_lidar_that_sends_clouds_and_sees_nothing_is_a_fault():
    vehicle = healthy()
    vehicle.report = replace(vehicle.report, reach=0.0)
    envelopes = vehicle.drive(2)
    assert ranges(envelopes).max() == 0
    assert envelopes[-1].status == Status.FAULT and envelopes[-1].reason.startswith("LiDAR blind")
    vehicle.silent = {"lidar"}
    assert vehicle.drive(1)[-1].status == Status.NO_EVIDENCE  # the radar alone, on an open road


def test_the_problem_of_an_input_comes_before_its_silence():
    vehicle = healthy()
    vehicle.silent, vehicle.problems = {"image", "detections"}, {"image": "several topics fit"}
    assert vehicle.drive(2)[-1].reason.startswith("camera /image: several topics fit")


@pytest.mark.parametrize(
    ("image", "calibration", "cause"),
    [
        (replace(CLEAR, repeated=True), "", "frozen"),
        (replace(CLEAR, brightness=0.01, contrast=0.0, blank=True), "", "covered"),
        (CLEAR, "it has turned 3° left", "miscalibrated: it has turned"),
    ],
)
def test_what_a_faulty_camera_missed_is_not_held_against_the_detector(image, calibration, cause):
    vehicle = healthy()
    vehicle.image, vehicle.report = image, replace(vehicle.report, calibration_fault=calibration)
    envelopes = vehicle.drive(2, Samples.of([20.0] * 9, 0, time=2.2, track=range(100, 109)))
    assert seconds_to_fault(envelopes) <= 0.6 and cause in envelopes[-1].reason
    vehicle.image, vehicle.report = CLEAR, replace(vehicle.report, calibration_fault="")
    in_hindsight = Samples.of([20.0] * 9, 0, time=3.0, scored_at=4.5, track=range(200, 209))
    envelope = vehicle.drive(2, in_hindsight)[-1]
    assert (envelope.status, envelope.assured_range, envelope.regime) == (Status.OK, 50, 0)


def test_evidence_does_not_carry_over_to_another_detector():
    vehicle = healthy()
    vehicle.image = replace(CLEAR, detector="another")
    envelope = vehicle.drive(0.1)[-1]
    assert (envelope.status, envelope.assured_range, envelope.detector) == (Status.NO_EVIDENCE, 0, "another")


def test_the_speed_stops_the_bumper_within_the_range():
    vehicle = healthy()
    vehicle.report = replace(vehicle.report, detector_latency=0.3, detector_period=0.4)
    envelope = vehicle.drive(0.1)[-1]
    speed, delay = envelope.max_speed, 0.5 + 0.3 + 3 * 0.4  # a frame for each hit
    assert 4.0 + speed * delay + speed**2 / (2 * 4.0) == pytest.approx(50)
    assert envelope.time_margin == pytest.approx((50 - 4.0 - 10 * delay - 10**2 / (2 * 4.0)) / 10)
    for now_at, outrunning in [(speed - 0.01, False), (speed + 0.01, True), (0.0, False), (None, False)]:
        vehicle.report = replace(vehicle.report, speed=now_at)
        envelope = vehicle.drive(0.1)[-1]
        assert (envelope.outrunning, envelope.speed_known) == (outrunning, now_at is not None)
