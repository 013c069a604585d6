"""The scripted detector fails as its file says, and its true PCD is what its own frames show."""

import numpy as np
import pytest
from support.simulation import SEDAN, decoded, scenario

from pcd_ros.boxes import iou
from pcd_ros.sensors.types import Role
from pcd_ros.settings import Rule
from pcd_ros.simulation.drive import Drive
from pcd_ros.simulation.simulator import EPOCH, Simulator
from pcd_ros.simulation.trace import VehicleState

BRAKING, LENIENT = Rule(quality=0.35, probability=0.8), Rule(quality=0.2, probability=0.5)
# People who stand far enough apart to hide nobody. Every third is a child.
PEOPLE = [{"kind": "pedestrian" if at % 3 else "child", "x": 70 + 11.3 * at, "y": 2 - 4 * (at % 2)} for at in range(30)]


def failing(*failures, **changes):
    return scenario(detector={"failures": {str(at): each for at, each in enumerate(failures)}}, **changes)


def frames(drive, seconds, speed=0):
    simulator = Simulator(drive, roles=())
    for step in range(round(seconds * drive.camera.rate)):
        time = step / drive.camera.rate
        simulator.step(VehicleState(time, speed * time, speed))
        ((_, found),) = simulator.answers()
        yield simulator, found


@pytest.mark.parametrize(
    ("failures", "weather", "expected"),
    [
        ([], {}, (50, 50)),
        ([], {"kind": "fog", "visibility": 40}, (32, 32)),
        ([{"kind": "short_reach", "reach": 20}], {"kind": "darkness"}, (20, 20)),
        ([{"kind": "missed_runs", "share": 0.35, "seconds": 0.3, "farther_than": 24}], {}, (24, 50)),
        ([{"kind": "slow_pickup", "seconds": 1.5}], {}, (32, 32)),
        ([{"kind": "low_confidence", "confidence": 0.3}], {}, (0, 50)),
        ([{"kind": "blind", "lower_than": 1.4}], {}, (0, 50)),
        ([{"kind": "blind", "share": 0.3}, {"kind": "blind", "actors": "vehicle"}], {}, (0, 50)),
        ([{"kind": "blind", "bearings": [-4, 4]}], {}, (28.5, 28.5)),
    ],
)
def test_the_true_pcd_is_where_its_own_frames_stop_meeting_a_rule(failures, weather, expected):
    changes = {"speed": 12, "duration": 30, "actors": PEOPLE, "weather": {"all_day": weather} if weather else {}}
    drive = failing(*failures, camera={"rate": 4}, **changes)
    recording, distances, qualities = Drive(drive), [], []
    for simulator, found in frames(drive, 30, speed=12):
        labels = recording.frame_labels(round(found.stamp - EPOCH, 3))
        labels = labels[labels.scorable & (labels.distance > 8)]  # few nearer ones are wholly in view
        distances += labels.distance.tolist()
        qualities += (iou(labels.box, found.box).round(2) // 1 * found.confidence).max(axis=1, initial=0).tolist()
        stated = [simulator.true_pcd("pedestrian", rule) for rule in (BRAKING, LENIENT)]

    bins = (np.array(distances) // 4).astype(int)
    for rule, pcd in zip((BRAKING, LENIENT), stated, strict=True):
        hits = np.array(qualities) > rule.quality
        first = next(at for at in np.unique(bins) if hits[bins == at].mean() <= rule.probability)
        assert pcd == pytest.approx(0 if first == bins.min() else 4 * first, abs=4)
    assert stated == pytest.approx(expected, abs=1)


def test_in_the_path_the_worst_kind_and_the_bearing_ahead_count():
    def pcd(failure, class_name="pedestrian"):
        simulator, _ = next(frames(failing(failure, actors=PEOPLE), 0.1))
        return [simulator.true_pcd(class_name, LENIENT, in_path) for in_path in (False, True)]

    assert pcd({"kind": "blind", "actors": "child"}) == [49.5, 0]
    assert pcd({"kind": "blind", "bearings": [-1, 1]}) == [49.5, 0]
    assert pcd({"kind": "blind", "actors": "child"}, "cyclist") == [59.5, 59.5]


def test_a_failure_comes_slowly_and_ends():
    drive = failing({"kind": "short_reach", "reach": 10, "start": 1, "ramp": 2, "end": 4}, actors=[SEDAN])
    steps = [(each.true_pcd("vehicle", BRAKING), len(found.box)) for each, found in frames(drive, 5)]
    assert [steps[at][0] for at in (5, 20, 35, 45)] == [79.5, 44.5, 9.5, 79.5]
    assert all(boxes == (pcd >= 20) for pcd, boxes in steps)


@pytest.mark.parametrize("speed", [2, 10])
def test_by_place_a_failure_and_the_weather_begin_at_one_place_for_every_speed(speed):
    route = {"length": 100, "duration": 60, "speed": 10, "by_place": True, "actors": [SEDAN | {"x": 70}]}
    blind = failing({"kind": "blind", "start": 3}, **route)
    foggy = failing(weather={"fog": {"kind": "fog", "visibility": 10, "start": 3}}, **route)
    for drive in (blind, foggy):
        simulator = Simulator(drive, roles=())
        for distance in range(41):
            simulator.step(VehicleState(distance / speed, distance, speed))
            found = [len(answer.box) for _, answer in simulator.answers()]
            if distance not in (30, 31):
                assert (simulator.true_pcd("vehicle", BRAKING) > 50) == (distance < 30)
                assert all(count == (distance < 30) for count in found)


def test_missed_frames_come_in_runs():
    drive = failing({"kind": "missed_runs", "share": 0.4, "seconds": 0.5}, actors=[SEDAN])
    found = np.array([len(each.box) for _, each in frames(drive, 40)])
    assert found.mean() == pytest.approx(0.6, abs=0.15)
    assert np.diff(np.flatnonzero(np.diff(found))).min() == 5


def test_pick_up_begins_when_a_child_comes_out_from_behind_a_van():
    child = {"kind": "child", "x": 24, "y": -3, "heading": 90, "speed": 1}
    actors = [{"kind": "van", "x": 20, "y": -2.5}, child]
    sound, slow = (
        ["pedestrian" in found.class_name for _, found in frames(failing(*failures, actors=actors), 3)].index(True)
        for failures in ([], [{"kind": "slow_pickup", "seconds": 0.8}])
    )
    assert sound > 5
    assert slow == sound + 8


def test_ghosts_stand_on_the_road_and_the_messages_hold_the_same_answers():
    drive = failing({"kind": "ghosts", "rate": 3, "seconds": 0.5}, duration=8)
    answers = [found for _, found in frames(drive, 8)]
    simulator = Simulator(drive, roles={Role.DETECTIONS}, end=8)
    packets = simulator.step(VehicleState(0, 0, 0)) + simulator.step(VehicleState(8, 0, 0))
    boxes = np.vstack([found.box for found in answers])
    assert np.vstack([each.box for each in decoded(packets, simulator.roles, Role.DETECTIONS)]) == pytest.approx(boxes)
    assert 0.8 < len(boxes) / 80 < 2.2
    assert (boxes[:, 3] > 90).all()
