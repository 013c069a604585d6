"""The faults that make a detector miss, and the scripted detector."""

import numpy as np
import pytest
from support.simulation import SEDAN, decoded, scenario, sensed

from pcd_ros.errors import InputError
from pcd_ros.sensors.types import Role
from pcd_ros.settings import Settings
from pcd_ros.simulation.drive import Drive
from pcd_ros.simulation.faults import inject

ACTORS = [SEDAN, {"kind": "truck", "x": 60, "y": 7}, {"kind": "child", "x": 12, "y": -4}, SEDAN | {"x": 120, "y": -10}]
NO_RANGE_SENSORS = {"lidar": {"rate": 0}, "radar": {"rate": 0}}


def found(**changes):
    """The tracks that the scripted detector finds."""
    drive = Drive(scenario(actors=ACTORS, detector={}, **NO_RANGE_SENSORS, **changes))
    (detections,), labels = decoded(drive.packets(), drive.roles, Role.DETECTIONS), drive.labels()
    assert labels.track.tolist() == [0, 1, 2, 3]
    return [int(labels.track[np.abs(labels.box - box).max(axis=1) < 0.01][0]) for box in detections.box]


@pytest.mark.parametrize(
    ("fault", "tracks"),
    [
        ({"kind": "invisible", "start": 1}, [0, 1, 2]),
        ({"kind": "invisible", "actors": ["truck", "pedestrian"]}, [0]),
        ({"kind": "invisible", "nearer_than": 30, "farther_than": 15}, [1, 2]),
        ({"kind": "invisible", "bearings": [3, -3]}, [0]),
        ({"kind": "invisible", "share": 0.5}, [1]),
        ({"kind": "mud"}, [2]),
        ({"kind": "covered"}, []),
    ],
)
def test_the_scripted_detector_misses_what_a_fault_hides(fault, tracks):
    assert found(faults={"it": fault}) == tracks


@pytest.mark.parametrize("change", [{"kind": "fog", "visibility": 40}, {"kind": "darkness"}])
def test_the_scripted_detector_loses_range_in_bad_weather(change):
    assert found(weather={"it": change}) == [0, 2]


def test_an_invisible_car_is_out_of_one_cameras_picture_and_of_nothing_else():
    def messages(actors, **faults):
        drive = Drive(scenario(actors=actors, cameras={"a": {}, "b": {}}, lidar={"step": 2}, faults=faults))
        return {packet.topic: packet.raw for packet in drive.packets()}

    there, hidden = messages([SEDAN]), messages([SEDAN], it={"kind": "invisible", "camera": "b"})
    assert there["/camera/b/image_raw"] != hidden["/camera/b/image_raw"]
    assert hidden == there | {"/camera/b/image_raw": messages([])["/camera/b/image_raw"]}
    with pytest.raises(InputError, match="only a scenario's own faults can"):
        inject([], Settings(faults={"it": {"kind": "invisible"}}), {}, [])


def test_one_camera_falls_silent_with_its_camera_info():
    cable = {"kind": "silent", "sensor": "image", "camera": "front"}
    drive = Drive(scenario(cameras={"front": {}, "front_left": {}}, faults={"it": cable}, **NO_RANGE_SENSORS))
    silent = set(drive.roles) - {packet.topic for packet in drive.packets()}
    assert silent == {"/camera/front/image_raw", "/camera/front/camera_info"}


def test_mud_hides_its_area_and_leaves_the_rest():
    mud = {"it": {"kind": "mud", "area": [0, 0.25, 0.5, 1]}}
    clean, muddy = (sensed(Role.IMAGE, actors=[SEDAN], faults=each)[0].bgr for each in ({}, mud))
    assert muddy[45:, :160, 1].std() < 0.2 * clean[45:, :160, 1].std()
    assert np.array_equal(muddy[:, 200:], clean[:, 200:])


def test_auto_exposure_holds_the_brightness_at_night_and_raises_the_noise():
    night = {"weather": {"night": {"kind": "darkness", "start": 0.05}}, "faults": {"it": {"kind": "auto_exposure"}}}
    day, dark = (frame.bgr.astype(float) for frame in sensed(Role.IMAGE, duration=0.2, **night))
    assert dark.mean() == pytest.approx(day.mean(), rel=0.2)  # the headlights saturate
    assert np.diff(dark[:20], axis=1).std() > 2 * np.diff(day[:20], axis=1).std()


def test_a_detections_topic_can_go_empty_silent_or_flood():
    faults = {
        "empty": {"kind": "empty", "start": 0.1, "end": 0.3},
        "shy": {"kind": "silent_when_empty", "start": 0.2},
        "flood": {"kind": "flood", "start": 0.4, "boxes": 50},
    }
    messages = sensed(Role.DETECTIONS, duration=0.5, actors=[SEDAN], detector={}, faults=faults, **NO_RANGE_SENSORS)
    assert [len(each.box) for each in messages] == [1, 0, 1, 50]
    assert (messages[-1].box <= (320, 180) * 2).all()
