from dataclasses import replace

import numpy as np
import pytest
from support.reference import record, rings, run

from pcd_ros.reference.tracking.odometry import Odometry
from pcd_ros.reference.tracking.reach import Reach
from pcd_ros.reference.tracking.tracks import MAX_TRACKS
from pcd_ros.sensors.types import Cloud, RadarReturns, Role

ONCOMING = "{duration: 4, poles: true, actors: [{kind: sedan, x: 130, y: 3.5, heading: 180, speed: 12}]}"


@pytest.mark.parametrize(("speed", "turn_rate"), [(0, 0), (8, 0.3), (35, -0.02), (-2, 0)])
def test_landmarks_give_speed_and_turn_rate_despite_traffic_that_moves_with_us(speed, turn_rate):
    random, odometry = np.random.default_rng(0), Odometry()
    posts = random.uniform(5, 80, 25) + 1j * random.uniform(-20, 20, 25)
    for step in range(6):
        seen = np.append(posts, [20, 35 + 3.5j]) + random.normal(0, 0.03, 27)
        odometry.estimate(100 + step / 10, seen, None)
        posts = (posts - speed / 10 * np.exp(0.05j * turn_rate)) / np.exp(0.1j * turn_rate)
    assert odometry.travel.velocity == pytest.approx(speed, abs=0.3)
    assert odometry.travel.turn_rate == pytest.approx(turn_rate, abs=0.01)


def test_traffic_alone_gives_no_speed():
    odometry = Odometry()
    for step in range(6):
        odometry.estimate(100 + step / 10, np.array([20, 35 + 3.5j, 60]), None)
    assert not odometry.known(100.5)


def test_doppler_gives_our_speed():
    result = run(record(ONCOMING).seen().without(Role.LIDAR, Role.MOTION))
    assert result.frames[-1].speed == pytest.approx(12, abs=0.3)


def test_a_radar_that_removes_our_motion_gives_the_same_samples():
    def over_ground(now, topic, scan):
        ours = 12 * scan.points[:, 0] / np.linalg.norm(scan.points, axis=1)
        return [(now, topic, replace(scan, radial_speed=scan.radial_speed + ours))]

    recording = record(ONCOMING).seen(within=0).without(Role.LIDAR)
    raw, compensated = run(recording), run(recording.changed(RadarReturns, over_ground))
    assert compensated.figures()["misses_found"] == pytest.approx(raw.figures()["misses_found"], abs=0.1)
    assert compensated.figures()["misses_found"] > 0.8
    assert compensated.figures()["false_misses"] == 0


def test_a_radar_that_cannot_tell_our_speed_has_no_reach():
    def one_return(now, topic, scan):
        return [(now, topic, replace(scan, points=np.float32([[80, 0, 0]]), radial_speed=np.zeros(1)))]

    recording = record(ONCOMING).seen().without(Role.LIDAR, Role.MOTION).changed(RadarReturns, one_return)
    assert run(recording).frames[-1].reach == 0


def test_reach_falls_when_the_far_returns_end():
    reach = Reach(memory=3)
    for stamp, distance in enumerate([90, 120, 40, 45, 42]):
        reach.add(stamp, distance)
    assert reach.distance == 120
    reach.add(5, 41)
    assert reach.distance == 45


def test_empty_clouds_leave_no_reach():
    blind = record(ONCOMING).seen().without(Role.RADAR)
    blind = blind.changed(Cloud, lambda now, topic, cloud: [(now, topic, replace(cloud, points=cloud.points[:0]))])
    assert run(blind).frames[-1].reach == 0


def test_past_the_limit_on_tracks_the_nearest_objects_are_kept_and_the_rest_is_counted():
    x, y, z = np.meshgrid(np.arange(40, 100, 2.5), np.arange(-20, 20, 1.5), np.linspace(-1.4, 0.3, 4))
    forest = np.float32([x.ravel(), y.ravel(), z.ravel()]).T
    assert x[..., 0].size > MAX_TRACKS
    standing = record("{duration: 1, speed: 0, radar: {rate: 0}, actors: [{kind: sedan, x: 20}]}").seen()

    def crowd(now, topic, cloud):
        car_has_come = now > standing.start + 0.3
        return [(now, topic, replace(cloud, points=np.vstack([cloud.points if car_has_come else rings(16).T, forest])))]

    result = run(standing.changed(Cloud, crowd))
    assert result.frames[-1].samples.quality == pytest.approx([0.85], abs=0.1)
    assert any(str(MAX_TRACKS) in cause for cause in result.stage.skipped)
