import numpy as np
import pytest
from support.simulation import decoded, scenario

from pcd_ros.envelope.conditions import conditions_of, departure
from pcd_ros.sensors.image_health import ImageMonitor
from pcd_ros.sensors.types import Role
from pcd_ros.simulation.simulator import Simulator
from pcd_ros.simulation.trace import VehicleState

TOWN = {"traffic": {"parked": 40, "oncoming": 30, "pedestrians": 40}, "poles": True, "speed": 12}
CHANGES = [{"kind": "fog", "visibility": 50}, {"kind": "rain"}, {"kind": "darkness"}]


def packets_of(drive, seconds, **options):
    simulator = Simulator(drive, end=seconds, **options)
    return simulator.step(VehicleState(0, 0, 12)) + simulator.step(VehicleState(seconds, 12 * seconds, 12)), simulator


@pytest.mark.parametrize("change", CHANGES)
def test_each_sketched_frame_shows_the_conditions_of_the_full_picture(change):
    drive = scenario(camera={"width": 640, "height": 360, "rate": 5}, weather={"w": change | {"start": 0.7}}, **TOWN)
    health = []
    for sketch in (False, True):
        packets, simulator = packets_of(drive, 1.6, roles={Role.IMAGE}, sketch=sketch)
        health.append(list(map(ImageMonitor("").measure, decoded(packets, simulator.roles, Role.IMAGE))))
    full, sketched = ([conditions_of(frame) for frame in each] for each in health)
    assert max(map(departure, full, sketched)) < 1  # a drawing is up to 0.4 s old, and the street has moved on
    assert np.mean(list(map(departure, full, sketched))) < 0.5
    assert departure(sketched[3], sketched[4]) > 1
    assert not any(frame.repeated or frame.blank for frame in health[1])


def test_a_sketch_changes_nothing_but_the_pictures():
    drive = scenario(detector={}, faults={"late": {"kind": "delay", "sensor": "lidar", "seconds": 0.05}}, **TOWN)
    (full, simulator), (sketched, _) = (packets_of(drive, 0.3, sketch=sketch) for sketch in (False, True))
    for one, other in zip(full, sketched, strict=True):
        assert (one.topic, one.time) == (other.topic, other.time)
        assert one.raw == other.raw or simulator.roles[one.topic] is Role.IMAGE
    clouds = [decoded(each, simulator.roles, Role.LIDAR)[0].points for each in (full, sketched)]
    assert np.array_equal(*clouds)
