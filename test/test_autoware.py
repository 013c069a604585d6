"""The shipped settings on Autoware's default launch, which has LiDARs and no camera detections."""

import numpy as np
from support.reference import CHEAP

from pcd_ros.cli.main import main
from pcd_ros.messages import Packet, build, header
from pcd_ros.recordings.bag_writer import BagWriter
from pcd_ros.recordings.tables import read_samples
from pcd_ros.resources import share
from pcd_ros.sensors.types import Role
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.simulator import EPOCH, Simulator
from pcd_ros.simulation.trace import VehicleState

PLANNED_ON, SPEED = "/perception/object_recognition/objects", 10.0


def predicted(boxes, travelled):
    """In the frame `odom`, as Autoware's are in its map."""
    objects = [
        {
            "existence_probability": 0.9,
            "classification": [{"label": 1, "probability": 1.0}],
            "kinematics": {
                "initial_pose_with_covariance": {
                    "pose": {"position": {"x": x + travelled, "y": y, "z": z}, "orientation": {"w": 1.0}}
                }
            },
            "shape": {"dimensions": dict(zip("xyz", size, strict=True))},
        }
        for (x, y, z), size in zip(boxes.pose[:, :3, 3].tolist(), boxes.size.tolist(), strict=True)
    ]
    return build("autoware_perception_msgs/msg/PredictedObjects", header=header(boxes.stamp, "odom"), objects=objects)


def test_what_autoware_plans_on_is_scored_against_its_lidar(tmp_path):
    lidar = CHEAP["lidar"] | {"topic": "/sensing/lidar/concatenated/pointcloud"}
    scenario = {"speed": SPEED, "poles": False, "lidar": lidar, "detector_3d": {"vehicle": 30}}
    scenario["actors"] = [{"kind": "sedan", "x": 45, "y": -3}]
    simulator = Simulator(Scenario.model_validate(scenario), roles=[Role.LIDAR, Role.TF, Role.TF_STATIC])
    with BagWriter(tmp_path / "bag") as bag:
        for time in (np.arange(30) / 10).tolist():
            for packet in simulator.step(VehicleState(time, SPEED * time, SPEED)):
                bag.write(packet)
            head = header(EPOCH + time, "base_link")
            report = build("autoware_vehicle_msgs/msg/VelocityReport", header=head, longitudinal_velocity=SPEED)
            bag.write(Packet.of("/vehicle/status/velocity_status", EPOCH + time, report))
            for _, boxes in simulator.answers_3d():
                bag.write(Packet.of(PLANNED_ON, EPOCH + time + 0.05, predicted(boxes, SPEED * time)))
    shipped = share() / "config" / "autoware.yaml"
    assert main(["replay", str(tmp_path / "bag"), "--config", str(shipped), "--out", str(tmp_path / "out")]) == 0
    samples = read_samples(tmp_path / "out" / "samples.csv")
    near, far = samples[samples.distance < 29], samples[samples.distance > 31]
    assert set(samples.camera) == {PLANNED_ON}
    assert min(len(near), len(far)) >= 10
    assert near.quality.min() > 0.6
    assert not far.quality.any()
