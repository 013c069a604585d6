"""The messages of a 3D detector under test."""

import numpy as np
import pytest
from support.sensors import STAMP, cloud, decode, radar_cloud, vector, xyz

from pcd_ros.messages import build, header
from pcd_ros.sensors.decoders import DECODERS
from pcd_ros.sensors.types import Role

ROLE = Role.DETECTIONS_3D


def boxes(score):
    found = {
        "results": [{"hypothesis": {"class_id": "car", "score": score}}],
        "bbox": {"center": {"position": vector((20, 1, 0.8))}, "size": vector((4, 2, 1.6))},
    }
    return build("vision_msgs/msg/Detection3DArray", header=header(STAMP, "lidar"), detections=[found])


def tracks(*classes):
    each = {"position": vector((30, -2, np.nan)), "size": vector((4.5, 0, np.nan))}
    listed = [each | {"classification": label, "uuid": {"uuid": [1 + at] * 16}} for at, label in enumerate(classes)]
    return build("radar_msgs/msg/RadarTracks", header=header(STAMP, "radar"), tracks=listed)


def test_every_type_that_can_be_a_reference_can_be_scored():
    assert DECODERS[Role.OBJECTS].keys() <= DECODERS[ROLE].keys()


def test_its_scores_are_confidences_or_absent():
    assert decode(ROLE, boxes(0.7)).score == pytest.approx([0.7])
    assert decode(ROLE, boxes(0.0)).score is None
    assert "outside 0 to 1" in decode(ROLE, boxes(70.0))
    assert decode(Role.OBJECTS, boxes(70.0)).score is None


def test_a_radars_tracks_with_autowares_classes():
    found = decode(ROLE, tracks(32001, 32007, 32000))
    assert (found.class_name.tolist(), found.has_classes) == (["vehicle", "pedestrian", ""], True)
    assert found.pose[:, :3, 3].tolist() == [[30, -2, 0]] * 3
    assert (found.size[0].tolist(), len(set(found.name)), found.score) == ([4.5, 1, 1], 3, None)


def test_a_radar_need_name_no_classes():
    found = decode(ROLE, tracks(2, 1))
    assert (found.class_name.tolist(), found.has_classes) == (["", ""], False)
    assert len(decode(ROLE, tracks()).size) == 0


def test_a_radars_object_cloud():
    fields = {"classification_car": [90, 0], "classification_pedestrian": [5, 80], "shape_length_edge_mean": [4, 0.5]}
    found = decode(ROLE, radar_cloud([[20, 1, 0], [9, -3, 0]], id=[7, 8], dynamics_abs_vel_x=[3, 0], **fields))
    assert (found.class_name.tolist(), found.name.tolist()) == (["vehicle", "pedestrian"], ["7", "8"])
    assert (found.pose[:, 0, 3].tolist(), found.size[:, 0].tolist()) == ([20, 9], [4, 0.5])
    turned = decode(ROLE, radar_cloud([20, 1, 0], speed_absolute=[3], heading=[np.pi / 2]))
    assert turned.pose[0, :2, 0] == pytest.approx([0, 1], abs=1e-6)


def test_a_cloud_of_returns_is_no_detector():
    assert "inputs.lidar" in decode(ROLE, cloud(xyz([1, 2, 3])))
