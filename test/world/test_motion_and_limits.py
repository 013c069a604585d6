from dataclasses import replace

import numpy as np
import pytest
from support.reference import each, record, rings, run

from pcd_ros.sensors.types import Cloud, Motion, RadarReturns, Role
from pcd_ros.world.ego import EgoMotion
from pcd_ros.world.lidar.cells import REACH_SECTORS
from pcd_ros.world.reach import Reach
from pcd_ros.world.tracking.tracker import MAX_TRACKS

ONCOMING = "{duration: 4, poles: true, actors: [{kind: sedan, x: 130, y: 3.5, heading: 180, speed: 12}]}"


@pytest.mark.parametrize(("speed", "turn_rate"), [(0, 0), (8, 0.3), (35, -0.02), (-2, 0)])
def test_landmarks_give_speed_and_turn_rate_despite_traffic_that_moves_with_us(speed, turn_rate):
    random, ego = np.random.default_rng(0), EgoMotion()
    posts = random.uniform(5, 80, 25) + 1j * random.uniform(-20, 20, 25)
    for step in range(6):
        seen = np.append(posts, [20, 35 + 3.5j]) + random.normal(0, 0.03, 27)
        ego.add_landmarks(100 + step / 10, seen, None)
        posts = (posts - speed / 10 * np.exp(0.05j * turn_rate)) / np.exp(0.1j * turn_rate)
    assert ego.state.velocity == pytest.approx(speed, abs=0.3)
    assert ego.state.turn_rate == pytest.approx(turn_rate, abs=0.01)


def test_traffic_alone_gives_no_speed():
    ego = EgoMotion()
    for step in range(6):
        ego.add_landmarks(100 + step / 10, np.array([20, 35 + 3.5j, 60]), None)
    assert not ego.known(100.5)


def test_doppler_gives_our_speed():
    result = run(record(ONCOMING).seen().without(Role.LIDAR, Role.MOTION))
    assert result.frames[-1].speed == pytest.approx(12, abs=0.3)


def test_a_radar_that_removes_our_motion_gives_the_same_samples():
    def over_ground(now, topic, scan):
        ours = 12 * scan.points[:, 0] / np.linalg.norm(scan.points, axis=1)
        return [(now, topic, replace(scan, radial_speed=scan.radial_speed + ours))]

    recording = record(ONCOMING).seen(within=0).without(Role.LIDAR)
    raw, compensated = run(recording), run(recording.changed(RadarReturns, over_ground))
    assert compensated.figures()["misses_found"] == pytest.approx(raw.figures()["misses_found"], abs=0.2)
    assert compensated.figures()["misses_found"] > 0.75
    assert compensated.figures()["false_misses"] == 0


def test_doppler_of_the_other_sign_is_read_so_and_named():
    recording = record(ONCOMING).seen(within=0).without(Role.LIDAR)
    result = run(recording.changed(RadarReturns, each(lambda scan: replace(scan, radial_speed=-scan.radial_speed))))
    assert result.figures()["misses_found"] > 0.75
    assert result.figures()["false_misses"] == 0
    assert "positive toward the radar" in "".join(result.stage.warnings.values())
    assert not run(recording).stage.warnings


@pytest.mark.parametrize("factor", [3.6, -1, 0], ids=["km/h", "negated", "zero"])
def test_a_wrong_twist_is_a_fault_and_invents_no_traffic(factor):
    recording = record("{duration: 3, poles: true}").seen()
    result = run(recording.changed(Motion, each(lambda twist: replace(twist, linear=factor * twist.linear))))
    assert f"that has {12 * factor:.1f} m/s" in result.problems()["lidar"]
    assert not len(result.samples)


def test_landmarks_that_seem_to_race_do_not_refute_a_twist_that_the_doppler_bears_out():
    random, ego = np.random.default_rng(0), EgoMotion()
    posts = random.uniform(60, 120, 25) + 1j * random.uniform(-20, 20, 25)
    for step in range(15):
        ego.add_twist(100 + step / 10, 3 + 0j, 0.0)
        ego.add_landmarks(100 + step / 10, posts - 2.8 * step, 3.0)
    assert not ego.problem


@pytest.mark.parametrize("actor", ["kind: sedan, x: 18, y: -2.9", "kind: pedestrian, x: 14, y: -3.5, speed: 1"])
def test_what_has_left_the_view_does_not_follow_a_radars_stray_returns(actor):
    random = np.random.default_rng(0)

    def with_strays(scan):
        points = np.float32(random.uniform([1, -4, 0], [10, 4, 0], (4, 3)))
        speeds = np.append(scan.radial_speed, random.uniform(-8, 4, 4))
        return replace(scan, points=np.vstack([scan.points, points]), radial_speed=speeds)

    recording = record(f"{{duration: 12, speed: 3, actors: [{{{actor}}}]}}").seen()
    samples = run(recording.changed(RadarReturns, each(with_strays))).samples
    own = samples.time[samples.track == samples.track[0]]
    assert len(own) > 5 and own.max() < recording.start + 4


def test_the_course_turns_in_reverse_and_not_for_a_flicker_of_the_twist():
    ego, courses = EgoMotion(), []
    for step, speed in enumerate([1, 0, -0.4, 0, *[-1] * 6, 0]):
        ego.add_twist(100 + step / 10, complex(speed), 0.0)
        courses.append(ego.state.course)
    assert courses == [0] * 7 + [np.pi] * 3 + [0]


def test_a_twist_that_drifts_at_a_standstill_is_no_reversing():
    ego = EgoMotion()
    for step in range(300):
        ego.add_twist(100 + step / 10, complex(-0.12), 0.0)
    assert ego.state.course == 0


def test_a_radar_that_cannot_tell_our_speed_has_no_reach():
    def one_return(now, topic, scan):
        return [(now, topic, replace(scan, points=np.float32([[80, 0, 0]]), radial_speed=np.zeros(1)))]

    recording = record(ONCOMING).seen().without(Role.LIDAR, Role.MOTION).changed(RadarReturns, one_return)
    assert run(recording).frames[-1].reach == 0


def test_reach_falls_when_the_far_returns_end():
    reach = Reach(memory=3)
    for stamp, distance in enumerate([90, 120, 40, 45, 42]):
        reach.add(stamp, np.full(REACH_SECTORS, distance))
    assert set(reach.distance) == {120}
    reach.add(5, np.full(REACH_SECTORS, 41))
    assert set(reach.distance) == {45}


def test_a_sparse_lidar_reaches_a_person_less_far_than_the_radar_a_car():
    sparse = record("{duration: 2, poles: true, lidar: {beams: 16, lowest: -15, highest: 15}}").seen()
    reach = {each.class_name: each.distance for each in run(sparse).frames[-1].class_reach}
    assert 25 < reach["pedestrian"] < 1.7 / np.radians(2) + 10 < reach["vehicle"]


def test_empty_clouds_leave_no_reach():
    blind = record(ONCOMING).seen().without(Role.RADAR)
    blind = blind.changed(Cloud, lambda now, topic, cloud: [(now, topic, replace(cloud, points=cloud.points[:0]))])
    assert run(blind).frames[-1].reach == 0


def test_past_the_limit_on_tracks_the_nearest_objects_are_kept_and_the_rest_is_counted():
    x, y, z = np.meshgrid(np.arange(40, 130, 3.5), np.arange(-60, 60, 2.5), np.linspace(-1.4, 0.3, 4))
    forest = np.float32([x.ravel(), y.ravel(), z.ravel()]).T
    assert x[..., 0].size > MAX_TRACKS
    standing = record("{duration: 1, speed: 0, radar: {rate: 0}, actors: [{kind: sedan, x: 20}]}").seen()

    def crowd(now, topic, cloud):
        car_has_come = now > standing.start + 0.3
        return [(now, topic, replace(cloud, points=np.vstack([cloud.points if car_has_come else rings(16).T, forest])))]

    result = run(standing.changed(Cloud, crowd))
    assert result.samples.quality[-1] == pytest.approx(0.85, abs=0.1)
    assert any(str(MAX_TRACKS) in cause for cause in result.stage.skipped)
