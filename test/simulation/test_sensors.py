import numpy as np
import pytest
from support.simulation import SEDAN, crop, decoded, scenario, sensed

from pcd_ros.sensors.transforms import TransformTree
from pcd_ros.sensors.types import Role
from pcd_ros.simulation.drive import Drive
from pcd_ros.simulation.sensor_specs import LidarSpec, RadarSpec

RAIN = {"rain": {"kind": "rain"}}


def points_on_sedan(distance=20, colour=SEDAN["colour"], **changes):
    actors = [SEDAN | {"x": distance + 2.3, "colour": colour}]
    points = sensed(Role.LIDAR, actors=actors, **changes)[0].points + LidarSpec().usual_place
    return points[(np.abs(points - (distance + 2.3, 0, 0.9)) < (2.5, 1.1, 0.75)).all(axis=1)]


@pytest.mark.parametrize("slope", [0, 0.05, -0.03])
def test_lidar_truth_and_label_agree_through_tf_and_camera_info(slope):
    drive = Drive(scenario(actors=[SEDAN | {"y": 2, "heading": 30}], slope=slope))
    packets = list(drive.packets())
    roles = (Role.LIDAR, Role.CAMERA_INFO, Role.OBJECTS, Role.TF_STATIC)
    cloud, camera, truth, mounts = (decoded(packets, drive.roles, role)[0] for role in roles)
    tree = TransformTree()
    tree.add(mounts)
    points = np.column_stack([cloud.points, np.ones(len(cloud.points))]).T
    in_box = (np.linalg.inv(truth.pose[0]) @ tree.lookup(truth.frame_id, cloud.frame_id, 0) @ points)[:3].T
    around = (np.abs(in_box[:, :2]) < 4).all(axis=1) & (in_box[:, 2] > 0.1 - truth.size[0, 2] / 2)
    pixels = camera.project((tree.lookup(camera.frame_id, cloud.frame_id, 0) @ points)[:3].T[around])

    assert truth.class_name.tolist() == ["vehicle"]
    assert around.sum() > 200
    assert (np.abs(in_box[around]) < truth.size[0] / 2 + 0.08).all()
    assert [*pixels.min(axis=0), *pixels.max(axis=0)] == pytest.approx(drive.labels().box[0], abs=4)


@pytest.mark.parametrize("actor", [SEDAN, {"kind": "pedestrian", "x": 12, "colour": (170, 25, 28)}])
def test_a_label_is_the_outline_of_what_was_drawn(actor):
    with_it, without = (sensed(Role.IMAGE, actors=actors)[0].bgr.astype(int) for actors in ([actor], []))
    left, top, right, bottom = Drive(scenario(actors=[actor])).labels().box[0]
    changed = np.abs(with_it - without).max(axis=2) > 20
    rows, columns = np.nonzero(changed[: int(bottom) - 4])  # below that lies the shadow
    assert (columns.min(), rows.min(), columns.max() + 1) == pytest.approx((left, top, right), abs=1.5)


def test_labels_say_what_is_hidden_or_cut_and_how_far_it_is():
    van = {"kind": "van", "x": 15}
    actors = [
        van,
        SEDAN | {"x": 40},
        SEDAN | {"x": 40, "y": 3.3},
        SEDAN | {"x": 10, "y": -4},
        {"kind": "hedge", "x": 30, "y": -7},
    ]
    labels = Drive(scenario(actors=actors)).labels()
    assert labels.track.tolist() == [0, 2, 3]
    assert labels.occluded.tolist() == [0, 1, 0]
    assert labels.truncated.tolist() == [0, 0, 1]
    assert labels.distance == pytest.approx([12.45, 37.8, np.hypot(7.7, 3.0)], abs=0.05)


def test_glass_and_dark_paint_return_little():
    rear = points_on_sedan()
    window = (np.abs(rear[:, 1]) < 0.4) & (np.abs(rear[:, 2] - 1.2) < 0.1)
    boot = (np.abs(rear[:, 1]) < 0.4) & (np.abs(rear[:, 2] - 0.6) < 0.1)
    assert window.sum() < 0.2 * boot.sum()
    assert len(points_on_sedan(70, (20, 20, 20))) < 0.6 * len(points_on_sedan(70, (230, 230, 230)))


def test_rain_costs_the_lidar_far_returns_and_adds_spray():
    assert len(points_on_sedan(110, duration=0.1, weather=RAIN)) < 0.7 * len(points_on_sedan(110))
    assert len(points_on_sedan(weather=RAIN)) > 0.9 * len(points_on_sedan())
    dry, wet = (sensed(Role.LIDAR, actors=[SEDAN | {"speed": 15}], weather=each)[0].points for each in ({}, RAIN))
    behind = [
        (np.abs(p + LidarSpec().usual_place - (17, 0, 0.8)) < (2.5, 1.5, 0.6)).all(axis=1).sum() for p in (dry, wet)
    ]
    assert behind[0] == 0
    assert behind[1] > 10


def test_the_lidar_has_the_beams_that_were_asked_for():
    x, y, z = sensed(Role.LIDAR, lidar={"beams": 16, "field_of_view": 360, "step": 1})[0].points.T
    assert len(np.unique(np.degrees(np.arctan2(z, np.hypot(x, y))).round(1))) == 16
    assert (x < -5).any()


def test_doppler_is_the_speed_of_approach_and_rain_shortens_the_radars_reach():
    scans = sensed(Role.RADAR, speed=10, duration=0.5, actors=[SEDAN | {"x": 60, "heading": 180, "speed": 15}])
    points, speeds = np.vstack([scan.points for scan in scans]), np.hstack([scan.radial_speed for scan in scans])
    on_car = (np.abs(points[:, 1]) < 1.2) & (np.abs(points[:, 0] + RadarSpec().usual_place[0] - 52) < 8)
    assert on_car.sum() >= 5
    assert np.median(speeds[on_car]) == pytest.approx(-25, abs=0.3)
    assert np.median((speeds * np.linalg.norm(points, axis=1) / points[:, 0])[~on_car]) == pytest.approx(-10, abs=0.3)

    far = {"duration": 3, "lidar": {"rate": 0}, "actors": [SEDAN | {"x": 160}]}
    dry, wet = (sum((s.points[:, 0] > 150).sum() for s in sensed(Role.RADAR, weather=w, **far)) for w in ({}, RAIN))
    assert wet < 0.6 * dry


@pytest.mark.parametrize("change", [{"kind": "fog", "visibility": 80}, {"kind": "rain"}, {"kind": "darkness"}])
def test_weather_takes_more_contrast_from_what_is_farther(change):
    actors = [SEDAN | {"x": 14, "y": 2.5}, SEDAN | {"x": 55}]
    boxes = Drive(scenario(actors=actors)).labels().box
    clear, spoilt = (sensed(Role.IMAGE, actors=actors, weather=each)[0].bgr for each in ({}, {"change": change}))
    near, far = (np.diff(crop(spoilt, box)).mean() / np.diff(crop(clear, box)).mean() for box in boxes)
    assert far < 0.6 * near < 0.6


def test_street_lights_brighten_the_night_and_no_two_pictures_are_the_same():
    night = {"weather": {"night": {"kind": "darkness"}}, "poles": True}
    lit, unlit = (sensed(Role.IMAGE, street_lights=on, **night)[0].bgr.mean() for on in (True, False))
    first, second = sensed(Role.IMAGE, duration=0.2)
    assert unlit * 1.5 < lit < first.bgr.mean()
    assert (first.bgr != second.bgr).mean() > 0.5
