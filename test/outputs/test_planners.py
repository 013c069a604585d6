"""The adapters against small models of what Nav2's controllers and Autoware's selector and smoother do with a limit."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcd_ros.envelope.braking import Braking
from pcd_ros.messages import build, time_of
from pcd_ros.nodes.wire import filled, ros_type
from pcd_ros.outputs.planners import NAV2_FLOOR, Autoware, Nav2, SpeedLimiter
from pcd_ros.scoring.types import QualityReport
from pcd_ros.settings import Settings

NAV2 = Settings(planner={"nav2": True, "top_speed": 12})
STEP = 0.005  # s


def delivered(adapter, messages, package=None):
    package = package or adapter.packages[0]
    return [filled(ros_type(f"{package}/msg/{adapter.types[topic]}")(), fields) for topic, fields in messages]


class Controller:
    """Both read 0 as no limit. MPPI takes any other limit; DWB only one below its maximum."""

    def __init__(self, kind, maximum):
        self.kind, self.maximum, self.speed = kind, maximum, maximum

    def take(self, messages):
        for message in messages[-10:]:  # the depth of the controller server's queue
            assert not message.percentage
            if message.speed_limit == 0:
                self.speed = self.maximum
            elif self.kind == "MPPI" or message.speed_limit < self.maximum:
                self.speed = message.speed_limit


class Selector:
    """The lowest limit of all senders, with the constraints of the one that allows the highest jerk."""

    MAXIMUM, NORMAL = 40.0, (-1.0, -1.0, 1.0)

    def __init__(self, **others):
        self.table = {sender: (speed, self.NORMAL) for sender, speed in others.items()}

    def take(self, messages):
        for message in messages:
            if hasattr(message, "command"):
                if message.command:
                    self.table.pop(message.sender, None)
            else:
                given = message.constraints
                own = (given.min_acceleration, given.min_jerk, given.max_jerk)
                self.table[message.sender] = message.max_velocity, own if message.use_constraints else self.NORMAL

    def speed(self):
        return min([self.MAXIMUM, *(speed for speed, _ in self.table.values())])

    def constraints(self):
        return max((constraints for _, constraints in self.table.values()), key=lambda each: each[2])


def smoother_stops_in(speed, min_acceleration, min_jerk, max_jerk):
    """The braking builds up, holds, and eases off so as to end with the speed. The limit is put 0.3 m beyond that."""
    distance, acceleration = 0.3, 0.0
    while speed > 0 and (acceleration < 0 or distance == 0.3):
        easing = speed <= acceleration**2 / (2 * max_jerk)
        acceleration = max(acceleration + STEP * (max_jerk if easing else min_jerk), min_acceleration)
        speed += STEP * acceleration
        distance += STEP * max(speed, 0) + 1e-12
    return distance


def limiter_after(settings, max_speed, assured_range):
    limiter = SpeedLimiter(settings)
    fields = {"max_speed": max_speed, "assured_range": assured_range, "valid_until": time_of(0.3)}
    limiter.receive(build("pcd_ros/msg/SafetyEnvelope", **fields), now=5.0)
    return limiter


@given(st.floats(), st.floats())
def test_no_envelope_lifts_a_limit_and_either_clock_expires_it(max_speed, assured_range):
    limiter = limiter_after(NAV2, max_speed, assured_range)
    speed = limiter.speed(5.1, 0.1)
    assert speed == 0 or 0 < speed <= min(max_speed, 12)
    assert all(NAV2_FLOOR <= fields["speed_limit"] < 12 for _, fields in Nav2(NAV2).limit(speed, 0.1))
    assert limiter.speed(5.4, 0.1) == limiter.speed(5.1, 0.4) == 0


@given(st.sampled_from(["DWB", "MPPI"]), st.lists(st.just(0) | st.floats(0, 30), min_size=1))
def test_a_nav2_controller_follows_every_limit_up_to_its_own_maximum(kind, speeds):
    adapter, controller = Nav2(NAV2), Controller(kind, 12)
    for speed in speeds:
        controller.take(delivered(adapter, adapter.limit(speed, 1.0)))
        assert 0.99 * min(speed, 12) <= controller.speed <= max(min(speed, 12), NAV2_FLOOR)
    controller.take(delivered(adapter, adapter.release(1.0)))
    assert controller.speed == 12


@given(st.floats(3, 12))
def test_dwb_leaves_the_crawl_though_top_speed_is_above_its_maximum(maximum):
    adapter, controller = Nav2(NAV2), Controller("DWB", maximum)
    for speed in (0, 30, 30):
        controller.take(delivered(adapter, adapter.limit(speed, 1.0)))
    assert controller.speed > 0.79 * maximum


def test_nav2_stops_within_the_range_at_its_own_deceleration():
    speed = limiter_after(NAV2, 30.0, 20.0).speed(5.0, 0.0)
    assert 4 + 0.7 * speed + speed**2 / (2 * 2.5) == pytest.approx(20)


@pytest.mark.parametrize("package", Autoware.packages)
@pytest.mark.parametrize("braking", [{}, {"deceleration": 2.5, "jerk": 1.5}, {"deceleration": 9, "jerk": 3}])
@pytest.mark.parametrize("assured_range", [5.0, 15.0, 40.0, 120.0])
def test_autoware_stops_within_the_range_and_uses_most_of_it(package, braking, assured_range):
    settings = Settings(planner={"autoware": True, **braking})
    unaware = Braking.of(Settings(), QualityReport(0.0)).max_speed(assured_range)
    speed = limiter_after(settings, unaware, assured_range).speed(5.0, 0.0)
    assert speed == pytest.approx(Braking.of(settings, QualityReport(0.0)).max_speed(assured_range))
    adapter, selector = Autoware(settings, "/pcd/planner_node"), Selector(api=40.0)
    selector.take(delivered(adapter, adapter.limit(speed, 1.0), package))
    driven = selector.speed()
    selector.take(delivered(adapter, adapter.limit(0, 1.1), package))
    assert selector.speed() == 0
    assert selector.constraints()[0] >= -settings.envelope.deceleration
    needed = 4 + 0.7 * driven + smoother_stops_in(driven, *selector.constraints())
    assert 0.7 * assured_range < needed <= assured_range + 0.05


@pytest.mark.parametrize("order", [1, -1])
def test_a_release_leaves_other_senders_their_limits_in_whichever_order_it_arrives(order):
    adapter, selector = Autoware(Settings(planner={"autoware": True}), "us"), Selector(api=8.0)
    selector.take(delivered(adapter, adapter.limit(0.0, 1.0)))
    selector.take(delivered(adapter, adapter.release(1.0))[::order])
    assert selector.speed() == 8


def test_autoware_core_gets_its_limits_and_their_release_on_the_smoothers_topic():
    adapter = Autoware(Settings(planner={"autoware_core": True}), "us")
    ((topic, limit),), ((same, release),) = adapter.limit(3.0, 1.0), adapter.release(1.0)
    assert topic == same == "/planning/scenario_planning/max_velocity"
    assert limit["max_velocity"] == 3
    assert Selector.MAXIMUM < release["max_velocity"] < math.inf
