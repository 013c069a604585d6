"""The adapters against the models of what Nav2 and Autoware do with a limit."""

import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcd_ros.envelope.braking import Braking
from pcd_ros.envelope.types import Status
from pcd_ros.messages import build, time_of
from pcd_ros.nodes.wire import filled, ros_type
from pcd_ros.outputs.planners import NAV2_FLOOR, PERMIT, Autoware, Nav2, SpeedLimiter
from pcd_ros.scoring.types import QualityReport
from pcd_ros.settings import Settings
from pcd_ros.tools.drive.planners import NORMAL, STEP, AutowareModel, Nav2Model, planner_for

NAV2 = Settings(planner={"nav2": True, "top_speed": 12})
NAV2_QUEUE = 10


def speed_limits(messages):
    return [fields["speed_limit"] for topic, fields in messages if topic != PERMIT]


def limiter_after(settings, max_speed, assured_range, status=Status.OK):
    limiter = SpeedLimiter(settings)
    fields = {"max_speed": max_speed, "assured_range": assured_range, "valid_until": time_of(0.3)}
    limiter.receive(build("pcd_ros/msg/SafetyEnvelope", status=int(status), **fields), now=5.0)
    return limiter


def test_without_a_range_only_a_creep_that_was_asked_for_gets_through_and_none_in_a_fault():
    def speed(settings, max_speed, status=Status.NO_EVIDENCE):
        return limiter_after(settings, max_speed, 0.0, status).speed(5.0, 0.0)

    creeping = Settings(envelope={"creep_speed": 1.0})
    assert [speed(creeping, offered) for offered in (0.0, 0.5, 3.0)] == [0.0, 0.5, 1.0]
    assert speed(creeping, 0.5, Status.FAULT) == speed(Settings(), 0.5) == 0


def speeds_under(planner, limits):
    """Of a vehicle that starts at rest and wants to go fast, a STEP apart."""
    speeds = [0.0]
    for tick, limit in enumerate(limits):
        speeds.append(planner.next_speed(tick * STEP, speeds[-1], 40.0, limit))
    return speeds[1:]


def anothers_limit(robot, frame, speed, percentage=False):
    """Publish on the controller's topic, as the speed filter and the route server do."""
    fields = {"header": {"frame_id": frame}, "speed_limit": speed, "percentage": percentage}
    robot.take([("/speed_limit", fields)], 0.0)
    assert robot.adapter.hear(filled(ros_type("nav2_msgs/msg/SpeedLimit")(), fields))


@given(st.floats(), st.floats())
def test_no_envelope_lifts_a_limit_and_either_clock_expires_it(max_speed, assured_range):
    limiter = limiter_after(NAV2, max_speed, assured_range)
    speed = limiter.speed(5.1, 0.1)
    assert speed == 0 or 0 < speed <= min(max_speed, 12)
    assert all(NAV2_FLOOR <= limit < 12 for limit in speed_limits(Nav2(NAV2).limit(speed, 0.1)))
    assert limiter.speed(5.4, 0.1) == limiter.speed(5.1, 0.4) == 0


@given(st.lists(st.just(0) | st.floats(0, 30), min_size=1))
def test_a_nav2_controller_follows_every_limit_up_to_its_own_maximum(speeds):
    robot = Nav2Model(NAV2)
    for speed in speeds:
        messages = robot.adapter.limit(speed, 1.0)
        assert len(speed_limits(messages)) <= NAV2_QUEUE
        assert max(speed_limits(messages)) < 12  # MPPI would take a higher one as its maximum
        robot.take(messages, 1.0)
        assert 0.99 * min(speed, 12) <= robot.limit <= max(min(speed, 12), NAV2_FLOOR)
    robot.take(robot.adapter.release(1.0), 1.0)
    assert robot.limit == 12


@given(st.floats(3, 12))
def test_dwb_leaves_the_crawl_though_top_speed_is_above_its_maximum(maximum):
    robot = Nav2Model(NAV2)
    robot.maximum = maximum
    speeds_under(robot, [0, 30, 30])
    assert robot.limit > 0.79 * maximum


def test_a_lasting_limit_of_0_holds_a_nav2_robot_after_a_gentle_stop_and_then_lets_it_go():
    speeds = speeds_under(Nav2Model(NAV2), [10] * 60 + [0] * 600 + [10] * 80)
    assert max(before - after for before, after in itertools.pairwise(speeds)) <= 2.5 * STEP + 1e-9
    assert set(speeds[110:660]) == {0}
    assert speeds[-1] == 10


def test_without_the_collision_monitor_nav2_would_crawl_and_reverse_at_a_limit_of_0():
    robot = Nav2Model(NAV2)
    robot.take(robot.adapter.limit(0.0, 0.0), 0.0)
    assert {robot.command(tick * STEP, 0.0, 12.0) for tick in range(150)} == {0.1, -0.15}


def test_a_clock_that_is_set_back_does_not_prolong_the_permit():
    adapter = Nav2(NAV2)
    adapter.limit(5.0, 1000.0)
    adapter.limit(0.0, 1.0)
    assert PERMIT not in dict(adapter.limit(0.0, 6.0))


def test_the_lowest_of_our_limit_the_speed_filters_and_the_route_servers_wins():
    def after_our_repeat(speed):
        robot.take(robot.adapter.limit(speed, 1.0), 1.0)
        return robot.limit

    robot = Nav2Model(NAV2)
    anothers_limit(robot, "map", 2.0)
    anothers_limit(robot, "", 50.0, percentage=True)
    assert (after_our_repeat(9.0), after_our_repeat(1.0)) == (2, 1)
    anothers_limit(robot, "map", 0.0)
    assert (after_our_repeat(1.0), after_our_repeat(9.0)) == (1, 6)
    assert speed_limits(robot.adapter.release(1.0)) == [6]
    anothers_limit(robot, "", 100.0, percentage=True)
    assert after_our_repeat(9.0) == 9
    assert speed_limits(robot.adapter.release(1.0)) == [0]


def test_our_own_limit_is_not_taken_for_anothers():
    adapter = Nav2(NAV2)
    _, fields = adapter.limit(0.0, 1.0)[0]
    assert not adapter.hear(filled(ros_type("nav2_msgs/msg/SpeedLimit")(), fields))
    assert speed_limits(adapter.limit(5.0, 1.1))[-1] == 5


@pytest.mark.parametrize(
    "planner",
    [
        {"nav2": True, "top_speed": 30},
        {"autoware": True},
        {"autoware": True, "deceleration": 2.5},
        {"autoware": True, "deceleration": 2.5, "jerk": 0.6},
        {"autoware": True, "deceleration": 2.5, "jerk": 1.5},
        {"autoware": True, "deceleration": 9, "jerk": 3},
        {"autoware_core": True, "top_speed": 30, "deceleration": 2.5, "jerk": 1.5},
    ],
    ids=str,
)
@pytest.mark.parametrize("assured_range", [5.0, 6.0, 15.0, 40.0, 120.0])
def test_a_planner_stops_within_the_range_also_while_it_gains_speed_and_uses_most_of_it(planner, assured_range):
    settings = Settings(planner=planner)
    unaware = Braking.of(Settings(), QualityReport(0.0)).max_speed(assured_range)
    limit = limiter_after(settings, unaware, assured_range).speed(5.0, 0.0)
    assert limit == pytest.approx(Braking.of(settings, QualityReport(0.0)).max_speed(assured_range))
    rising = speeds_under(planner_for(settings), [limit] * 300)
    arrives = next(tick for tick, speed in enumerate(rising) if speed > 0.999 * limit)
    needed, delay = [], 7  # ticks from an object's coming into range until the planner has the limit of 0
    for seen in range(max(arrives - 24, 0), arrives + 3, 3):
        speeds = speeds_under(planner_for(settings), [limit] * (seen + delay) + [0] * 200)
        assert abs(speeds[-1]) < 1e-3
        needed.append(4 + STEP * sum(speeds[seen:]))
    assert 0.7 * assured_range < max(needed) <= assured_range


def test_nav2_stops_within_the_range_at_its_own_deceleration():
    speed = limiter_after(NAV2, 30.0, 20.0).speed(5.0, 0.0)
    assert 4 + 0.9 * speed + speed**2 / (2 * 2.5) == pytest.approx(20)


@pytest.mark.parametrize("braking", [{}, {"deceleration": 2.5, "jerk": 1.5}, {"deceleration": 9, "jerk": 3}])
def test_autoware_is_never_asked_to_brake_harder_than_the_vehicle_can(braking):
    settings = Settings(planner={"autoware": True, **braking})
    vehicle = AutowareModel(settings)
    vehicle.take(vehicle.adapter.limit(0.0, 1.0))
    speed, constraints = vehicle.selected()
    assert speed == 0
    assert constraints[0] >= -settings.envelope.deceleration


@pytest.mark.parametrize("package", Autoware.packages)
def test_autoware_gets_the_planned_braking_in_either_message_package(package):
    adapter = Autoware(Settings(planner={"autoware": True, "deceleration": 9}), "us")
    ((_, fields),) = adapter.limit(3, 1.0)
    limit = filled(ros_type(f"{package}/msg/VelocityLimit")(), fields)
    assert (limit.max_velocity, limit.constraints.min_acceleration, limit.constraints.min_jerk) == (3, -4, -1)


@pytest.mark.parametrize("order", [1, -1])
def test_a_release_leaves_other_senders_their_limits_in_whichever_order_it_arrives(order):
    vehicle = AutowareModel(Settings(planner={"autoware": True}))
    vehicle.senders["api"] = 8.0, NORMAL
    vehicle.take(vehicle.adapter.limit(0.0, 1.0))
    vehicle.take(vehicle.adapter.release(1.0)[::order])
    assert vehicle.selected() == (8, NORMAL)


@pytest.mark.parametrize(("top_speed", "maximum"), [(0, 4.17), (11.1, 11.1)])
def test_autoware_core_never_gets_a_limit_above_its_own_maximum(top_speed, maximum):
    adapter = Autoware(Settings(planner={"autoware_core": True, "top_speed": top_speed}), "us")
    sent = [*adapter.limit(3.0, 1.0), *adapter.limit(math.inf, 1.0), *adapter.release(1.0)]
    assert {topic for topic, _ in sent} == {"/planning/scenario_planning/max_velocity"}
    assert [fields["max_velocity"] for _, fields in sent] == [3, maximum, maximum]
