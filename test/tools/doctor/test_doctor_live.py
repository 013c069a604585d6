"""`pcd doctor` as a process, against publishers on DDS."""

import itertools
import time

import pytest

pytest.importorskip("rclpy")

from support.ros import PATIENCE, Domain
from support.sensors import STAMP, street

from pcd_ros.messages import serialize
from pcd_ros.nodes import wire
from pcd_ros.settings.file import load_settings


def examine(domain, qos, dropped=lambda topic, frame: False):
    """Publish the street until the doctor has finished. Gives its status and words."""
    (domain.folder / "own.yaml").write_text("inputs: {detections: /boxes}")
    process = domain.pcd("doctor", "--config", "own.yaml", "--seconds", "2")
    publishers = {}
    for stamp, messages in itertools.groupby(street(int(10 * PATIENCE)), key=lambda each: each[1]):
        for topic, _, message in messages:
            if topic not in publishers:
                kind = wire.ros_type(message.__msgtype__)
                publishers[topic] = domain.node.create_publisher(kind, topic, qos.get(topic, wire.SENSOR))
            if not dropped(topic, round(10 * (stamp - STAMP))):
                publishers[topic].publish(serialize(message))
        if process.poll() is not None:
            break
        time.sleep(0.1)
    return process.poll(), " ".join(process.log.read_text().split())


def test_a_sound_system_whose_calibration_was_sent_only_once(tmp_path):
    with Domain(tmp_path) as domain:
        qos = dict.fromkeys(["/tf_static", "/front/camera_info"], wire.LATCHED)
        status, words = examine(domain, qos, lambda topic, frame: topic == "/front/camera_info" and frame > 0)
    assert status == 0, words
    assert "points fall on /front/image_raw" in words
    assert load_settings(tmp_path / "pcd-doctor" / "settings.yaml").inputs.lidar == ("/points",)


def test_qos_mismatches_and_lost_images(tmp_path):
    with Domain(tmp_path) as domain:
        envelope = wire.ros_type("pcd_ros/msg/SafetyEnvelope")
        domain.node.create_publisher(envelope, "/pcd/envelope", wire.ENVELOPE)
        domain.listen("/pcd/envelope", envelope, wire.LATCHED)
        status, words = examine(domain, {}, lambda topic, frame: topic == "/front/image_raw" and frame % 2)
    assert status == 1, words
    assert "/tf_static: pcd gets nothing from probe" in words
    assert "/pcd/envelope: probe gets nothing from probe: Volatile publisher" in words
    assert "/front/image_raw: more than 5% of its messages are lost" in words
