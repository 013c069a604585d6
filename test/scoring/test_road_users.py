"""Every kind of road user and every class of the settings gets its hits and its misses."""

from dataclasses import replace

import numpy as np
import pytest
from support.reference import each, record, run

from pcd_ros.errors import InputError
from pcd_ros.sensors.types import Detections

ROAD_USERS = {
    "cyclist": ("cyclist", "speed: 5, actors: [{kind: cyclist, x: 16, y: -1, speed: 5}]"),
    "motorcycle": ("cyclist", "actors: [{kind: motorcycle, x: 22, speed: 13}]"),
    "child": ("pedestrian", "speed: 0, actors: [{kind: child, height: 0.9, x: 16, y: -2, heading: 90, speed: 1}]"),
    "runner": ("pedestrian", "speed: 0, actors: [{kind: runner, x: 24, y: -8, heading: 90, speed: 4}]"),
    "car from the side": ("vehicle", "speed: 0, actors: [{kind: sedan, x: 22, y: 3, heading: 90}]"),
    "car on a hill": ("vehicle", "slope: 0.06, speed: 8, actors: [{kind: suv, x: 48, y: -3.2}]"),
    "car on a bend": ("vehicle", "bend: 150, actors: [{kind: sedan, x: 30, speed: 12}]"),
}
MIXED = "{duration: 4, actors: [{kind: sedan, x: 25, speed: 12}, {kind: truck, x: 35, y: 7, speed: 12}]}"


def drive(name):
    return record(f"{{duration: 4, {ROAD_USERS[name][1]}}}")


@pytest.mark.parametrize("name", ROAD_USERS)
def test_one_that_the_camera_finds_is_a_hit(name):
    figures = run(drive(name).seen()).figures(ROAD_USERS[name][0])
    assert figures["coverage"] > 0.85
    assert figures["false_misses"] == 0
    assert -0.3 < figures["mean_signed_error"] < 0.02


ILL_FITTING = pytest.mark.xfail(
    strict=True, reason="its box is completed to an upright adult's, and is too tall and narrow"
)
THIN = ("motorcycle", "child", "runner")


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[ILL_FITTING] if name in THIN else []) for name in ROAD_USERS]
)
def test_its_quality_is_not_far_under_that_of_its_label(name):
    assert run(drive(name).seen()).figures(ROAD_USERS[name][0])["mean_signed_error"] > -0.15


@pytest.mark.parametrize("name", ROAD_USERS)
def test_one_that_the_camera_never_finds_is_a_miss_of_its_class(name):
    result = run(drive(name).seen(within=0))
    assert result.figures(ROAD_USERS[name][0])["misses_found"] > 0.8
    # At a runner's speed, something of a person's size may as well be a cyclist.
    assert set(result.samples.class_name) - ({"cyclist"} if name == "runner" else set()) == {ROAD_USERS[name][0]}


def test_a_runner_who_is_found_late_leaves_no_missed_cyclist():
    runner = record("{duration: 6, speed: 10, actors: [{kind: runner, x: 55, y: -4, speed: 4}]}")
    result = run(runner.seen(within=32))
    assert set(result.samples.class_name) == {"pedestrian"}
    assert result.figures("pedestrian")["misses_found"] > 0.8


def test_a_bicycle_and_its_rider_are_one_detection():
    def apart(found):
        box = np.repeat(found.box, 2, axis=0)
        height = box[:, 3] - box[:, 1]
        box[::2, 1] += 0.45 * height[::2]
        box[1::2, 3] -= 0.25 * height[1::2]
        classes = np.tile(["cyclist", "pedestrian"], len(found.box))
        return replace(found, box=box, confidence=np.repeat(found.confidence, 2), class_name=classes)

    whole = drive("cyclist").seen()
    assert run(whole.changed(Detections, each(apart))).samples.quality == pytest.approx(
        run(whole).samples.quality, abs=1e-3
    )


def test_a_class_of_people_under_another_name_gets_its_misses():
    samples = run(drive("runner").seen(within=0), classes={"worker": ["person"]}).samples
    assert len(samples) > 15
    assert set(samples.class_name) == {"worker"}


def test_cars_and_trucks_in_classes_of_their_own_get_their_own_misses():
    samples = run(record(MIXED).seen(within=0), classes={"car": ["car"], "truck": ["truck", "bus"]}).samples
    assert set(samples[samples.distance < 28].class_name) == {"car"}
    assert set(samples[samples.distance > 28].class_name) == {"truck"}


def test_a_class_that_the_range_sensors_cannot_tell_is_refused_until_it_has_a_size():
    with pytest.raises(InputError, match=r"cannot judge the class 'pallet'.*reference\.sizes\.pallet"):
        run(drive("child").seen(within=0), classes={"pallet": ["pallet"]})
    sized = run(
        drive("child").seen(within=0), classes={"robot": ["robot"]}, reference={"sizes": {"robot": [0.4, 0.4, 0.9]}}
    )
    assert set(sized.samples.class_name) == {"robot"}
