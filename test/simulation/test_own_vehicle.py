"""Any mounts, lenses and names, and the doctor's way back from a bag to them."""

import numpy as np
import pytest
from support.simulation import SEDAN, decoded, scenario

from pcd_ros.cli.main import main
from pcd_ros.sensors.transforms import TransformTree
from pcd_ros.sensors.types import Role
from pcd_ros.simulation.drive import Drive, write_bag
from pcd_ros.simulation.scenario import load_scenario

BARREL = {"distortion": [-0.3, 0.08, 0.002, 0.001, 0]}
LENSES = [
    BARREL,
    {"distortion_model": "rational_polynomial", "distortion": [0.4, 0.1, 0, 0, 0, 0.7, 0.2, 0]},
    {"distortion_model": "equidistant", "distortion": [-0.02, 0.01, 0, 0]},
]
CAMERA = {"position": [2, 0.3, 1.2], "roll": 4, "pitch": 6, "yaw": -8, "focal": [260, 250], "centre": [170, 84]}
CAMERA |= {"width": 320, "height": 180, "topic": "/eye/picture", "info_topic": "/eye/camera_info", "frame": "eye"}
LEFT = {"position": [3, 0.9, 0.6], "yaw": 150, "roll": 3, "facing": -140, "topic": "/left/cloud", "frame": "puck"}
OWN = {
    "vehicle": {"frame": "chassis", "origin_height": 0.5, "motion_topic": "/wheels"},
    "lidar": {"beams": 32, "step": 0.3},
    "lidars": {"left": LEFT, "roof": {"position": [1, 0, 1.9], "pitch": 5, "field_of_view": 360}},
    "radar": {"position": [3.5, -0.5, 0.1], "yaw": -20, "pitch": -1, "topic": "/echo", "frame": "antenna"},
}


@pytest.mark.parametrize("lens", LENSES)
def test_picture_label_lidars_and_radar_agree_through_tf_and_camera_info(lens):
    car = SEDAN | {"x": 15, "y": -6, "heading": 20}
    drive, bare = (Drive(scenario(camera=CAMERA | lens, actors=actors, **OWN)) for actors in ([car], []))
    packets, tree = list(drive.packets()), TransformTree()
    roles = (Role.IMAGE, Role.CAMERA_INFO, Role.OBJECTS, Role.TF_STATIC, Role.RADAR)
    frame, camera, truth, mounts, scan = (decoded(packets, drive.roles, role)[0] for role in roles)
    tree.add(mounts)
    box = drive.labels().box[0]

    def moved(data, pose):
        return data.points @ pose[:3, :3].T + pose[:3, 3]

    def on_car(data, margin):
        in_box = moved(data, np.linalg.inv(truth.pose[0]) @ tree.lookup("chassis", data.frame_id, 0))
        return (np.abs(in_box) < truth.size[0] / 2 + margin).all(axis=1) & (in_box[:, 2] > 0.1 - truth.size[0, 2] / 2)

    clouds = decoded(packets, drive.roles, Role.LIDAR)
    pixels = [camera.project(moved(each, tree.lookup("eye", each.frame_id, 0))[on_car(each, 0.08)]) for each in clouds]
    assert [cloud.frame_id for cloud in clouds] == ["puck", "roof_lidar"]
    assert min(map(len, pixels)) > 150
    assert [*np.vstack(pixels).min(axis=0), *np.vstack(pixels).max(axis=0)] == pytest.approx(box, abs=4)
    assert on_car(scan, 0.5).sum() >= 3

    changed = np.abs(frame.bgr.astype(int) - decoded(bare.packets(), bare.roles, Role.IMAGE)[0].bgr).max(axis=2) > 40
    rows, columns = np.nonzero(changed[: int(box[3]) - 12])  # below that lies the shadow
    assert (columns.min(), rows.min(), columns.max() + 1) == pytest.approx(box[:3], abs=2)


def test_the_doctor_finds_the_vehicle_that_a_bag_was_simulated_with(tmp_path):
    given = scenario(duration=0.6, camera=CAMERA | BARREL | {"rate": 5}, detector={}, **OWN)
    write_bag(given, tmp_path / "bag", labels=False)
    main(["doctor", str(tmp_path / "bag"), "--config", str(tmp_path / "bag.settings.yaml"), "--out", str(tmp_path)])
    found = load_scenario(tmp_path / "sensors.yaml").scripted()

    assert (Drive(found).topics, found.vehicle.frame) == (Drive(given).topics, "chassis")
    assert found.vehicle.origin_height == pytest.approx(0.5, abs=0.03)
    assert (found.camera.focal, found.camera.distortion, found.camera.rate) == ((260, 250), given.camera.distortion, 5)
    for (name, sensor), (given_name, given_sensor) in zip(found.mounts(), given.mounts(), strict=True):
        assert (name, sensor.position) == (given_name, given_sensor.position)
        assert sensor.axes() == pytest.approx(given_sensor.axes(), abs=1e-3)
    for lidar, given_lidar in zip(found.lidars.values(), given.lidars.values(), strict=True):
        keys = ("beams", "lowest", "highest", "facing", "field_of_view")
        assert [getattr(lidar, key) for key in keys] == pytest.approx(
            [getattr(given_lidar, key) for key in keys], abs=1
        )
        assert lidar.step == pytest.approx(0.3, abs=0.02)
