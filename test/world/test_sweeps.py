"""Points are moved for the vehicle's motion once."""

from types import SimpleNamespace

import numpy as np
import pytest
from support.sensors import STAMP, XYZ, cloud, xyz

from pcd_ros.compiled import load_kernels
from pcd_ros.messages import Packet
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.types import Role
from pcd_ros.settings import Settings
from pcd_ros.world.lidar.sweeps import DELAY, MountedCloud, X, points_of


@pytest.mark.parametrize(
    ("topic", "last_x"),
    [("/top/pointcloud_raw_ex", 21.5), ("/top/rectified/pointcloud_ex", 20.0), ("/cloud_deskewed", 20.0)],
)
def test_a_cloud_that_is_corrected_already_keeps_its_places_and_its_times(topic, last_x):
    load_kernels()
    columns = xyz([[20, 1, 0], [20, -1, 0]]) | {"time_stamp": [0, 10**8]}
    message = cloud(columns, XYZ | {"time_stamp": ("u4", 12)}, step=16)
    decoded = Intake(Settings()).decode(Role.LIDAR, Packet.of(topic, STAMP, message))
    ego = SimpleNamespace(stamp=STAMP, velocity=15 + 0j, turn_rate=0.0)
    points = points_of([MountedCloud(topic, STAMP, decoded, np.eye(4))], ego, 2.0, 100.0)
    assert points[X] == pytest.approx([20, last_x])
    assert points[DELAY] == pytest.approx([0, 0.1])
