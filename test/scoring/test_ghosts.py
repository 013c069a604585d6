"""Ghosts of cameras and of 3D detectors."""

from dataclasses import replace

import numpy as np
import pytest
from support.boxes import BOXES, WITNESS, drive, places, rows_of

from pcd_ros.simulation.drive import EPOCH

GHOSTS = "{failures: {phantoms: {kind: ghosts, rate: 1.5, seconds: 0.6}}}"
TRAFFIC = "[{kind: sedan, x: 62, y: 3.5, speed: 12}, {kind: pedestrian, x: 70, y: -6}]"
DRIVE = f"{{duration: 6, seed: 3, actors: {TRAFFIC}, %s}}"
ONE_CAR = "{duration: 4, actors: [{kind: truck, x: 22, speed: 12}], detector_3d: {}}"


@pytest.mark.parametrize("reference", ["cloud", "boxes", "witness"])
def test_a_3d_detectors_false_boxes_are_its_ghosts_and_cost_no_quality(reference):
    haunted, healthy = (drive(DRIVE % f"detector_3d: {spec}", reference) for spec in (GHOSTS, "{}"))
    false = {
        (boxes.stamp, round(place.real, 2), round(place.imag, 2))
        for boxes, real in zip(haunted.detections, healthy.detections, strict=True)
        for place in places(boxes)[len(real.size) :].tolist()
    }
    refuted = [(each.time, round(each.x, 2), round(each.y, 2)) for each in haunted.ghosts]
    assert set(refuted) <= false
    assert len(set(refuted)) == len(refuted) > 0.3 * len(false)
    assert all(each.in_path == (abs(each.y) < 1) for each in haunted.ghosts if not 1 <= abs(each.y) <= 2)
    assert sum(each.ghosts for each in haunted.reports) == len({each.number for each in haunted.ghosts})
    assert {each.camera for each in haunted.ghosts} == {BOXES}
    assert not healthy.ghosts
    assert np.mean(haunted.evidence.quality > 0.5) == pytest.approx(np.mean(healthy.evidence.quality > 0.5), abs=0.02)


def test_a_cameras_false_boxes_are_ghosts_where_the_lidar_sees_through_them():
    haunted, healthy = (drive(DRIVE % f"detector: {spec}", "cloud", under_test=WITNESS) for spec in (GHOSTS, "{}"))
    false = {
        (found.stamp, tuple(box))
        for found, real in zip(haunted.detections, healthy.detections, strict=True)
        for box in found.box[len(real.box) :].tolist()
    }
    refuted = {(each.time, each.box) for each in haunted.ghosts}
    assert refuted <= false
    assert len(refuted) > 0.3 * len(false)
    assert all(5 < each.x < 65 and -5 < each.y < 8 for each in haunted.ghosts)
    assert not healthy.ghosts


def with_a_box_at(place):
    def add(topic, boxes):
        if topic != BOXES:
            return boxes
        boxes = rows_of(boxes, [0, 0])
        boxes.pose[1, :3, 3], boxes.size[1] = (place.real, place.imag, 0.75), (4.4, 1.8, 1.5)
        return boxes

    return add


@pytest.mark.parametrize(
    ("place", "is_told"), [(15 + 5j, True), (35 + 0j, False), (-20 + 0j, False)], ids=["free", "hidden", "not swept"]
)
def test_a_box_is_a_ghost_only_where_the_lidar_can_tell(place, is_told):
    assert len(drive(ONE_CAR, "cloud", with_a_box_at(place)).ghosts) == (40 if is_told else 0)


def test_an_object_that_a_witness_loses_for_a_second_is_no_ghost():
    def blink(topic, data):
        if topic != WITNESS or not 2 < data.stamp - EPOCH < 3:
            return data
        return replace(data, box=data.box[:0], confidence=data.confidence[:0], class_name=data.class_name[:0])

    assert not drive(ONE_CAR, "witness", blink).ghosts
