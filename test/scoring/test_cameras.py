"""Several cameras on one world."""

from dataclasses import replace

import numpy as np
import pytest
from support.reference import each, record, run

from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.types import Detections

RING = """
duration: 4
speed: 6
cameras: {front: {}, left: {yaw: 90, field_of_view: 100, phase: 0.03}, rear: {yaw: 180, phase: 0.06}}
lidar: {field_of_view: 360, step: 0.4}
actors:
  - {kind: sedan, x: 25, speed: 6}
  - {kind: suv, x: 2, y: 12, speed: 6}
  - {kind: van, x: -25, speed: 6}
"""
BEARINGS = {"front": 0, "left": 85, "rear": 180}


@pytest.fixture(scope="module")
def ring():
    return record(RING).seen()


@pytest.fixture(scope="module")
def together(ring):
    return run(ring)


@pytest.mark.parametrize(("name", "bearing"), BEARINGS.items())
def test_each_camera_gets_the_samples_that_it_gets_alone(together, name, bearing):
    own = together.of(name)
    assert own.figures()["coverage"] > 0.85
    assert own.figures()["mean_absolute_error"] < 0.15
    assert own.samples.quality == pytest.approx(run(own.recording).samples.quality, abs=0.04)
    assert set(own.samples.camera) == {own.recording.cameras[0].name}
    assert np.exp(1j * own.samples.bearing) == pytest.approx(np.exp(1j * np.radians(bearing)), abs=0.15)


def test_a_fault_stays_with_its_camera(ring, together):
    rear = together.of("rear").recording.cameras[0]
    result = run(ring.changed(Camera, lambda *event: [event] * (event[1] != rear.camera_info)))
    assert result.of("rear").problems() == {"camera_info": "no CameraInfo has come"}
    assert not result.of("front").problems()
    assert result.of("front").samples.quality == pytest.approx(together.of("front").samples.quality)


def test_one_object_has_one_id_in_every_camera():
    passing = RING.replace("x: 2, y: 12, speed: 6", "x: 21, y: 5, speed: 1")
    result = run(record(passing).seen())
    (passed,) = set(result.of("left").samples.track)
    assert passed in result.of("front").samples.track


def test_the_evidence_is_the_same_objects_whatever_the_detector_finds():
    street = record("{duration: 8, poles: true, traffic: {parked: 60, oncoming: 30, pedestrians: 40, hedges: 20}}")
    weak = street.seen().changed(Detections, each(lambda found: replace(found, confidence=found.confidence / 3)))
    counted = [run(recording).samples for recording in (street.seen(), street.seen(within=0), weak)]
    sharp, blind, unsure = (set(samples.track[samples.evidence]) for samples in counted)
    assert len(sharp) >= 5
    assert sharp <= blind == unsure
