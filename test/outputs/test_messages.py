"""Our serialised messages against the generated ones."""

import json
import math
import sys
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rclpy.serialization import deserialize_message, serialize_message

from pcd_ros.envelope.table import TableEnvelope
from pcd_ros.envelope.types import Sector, Status
from pcd_ros.messages import Packet, build, header, seconds_of, serialize, time_of, typestore
from pcd_ros.nodes.wire import ros_type
from pcd_ros.outputs import diagnostics, pack, unpack
from pcd_ros.outputs.markers import markers_message
from pcd_ros.samples import Samples
from pcd_ros.scoring.types import InputHealth, QualityReport
from pcd_ros.sensors.types import Detections, ImageHealth
from pcd_ros.settings import Settings

UPSTREAM_HASHES = {
    "vision_msgs/msg/Detection2DArray": "214274120007f4a683866481336b70310268cfa107aebe9d594a6acf75bda968",
    "radar_msgs/msg/RadarScan": "9d270e9c9d9e2509e93e7c688fd8a813d75e43a6a37ef982e63e24e80e535cdc",
    "tf2_msgs/msg/TFMessage": "e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087",
}


def generated(message):
    return deserialize_message(serialize(message), ros_type(message.__msgtype__))


def through_rclpy(message):
    return Packet("/topic", message.__msgtype__, 0.0, serialize_message(generated(message))).message


@pytest.fixture
def envelope():
    table = TableEnvelope(Settings(required_classes=["vehicle"]), 0.0)
    distance = np.tile(np.arange(5, 60), 30)
    samples = Samples.of(distance, 0.9 * (distance < 55), track=np.arange(30).repeat(55))
    table.add_report(QualityReport(0.0, samples, speed=3.0, field_of_view=(-0.4, 0.5)), 0.0)
    return table.stage.update(1.0)


@pytest.mark.parametrize(("name", "digest"), UPSTREAM_HASHES.items())
def test_restated_messages_have_the_upstream_type_hash(name, digest):
    described = json.loads(Path(sys.prefix, "share", f"{name}.json").read_text())
    assert {"type_name": name, "hash_string": f"RIHS01_{digest}"} in described["type_hashes"]
    assert typestore().hash_rihs01(name) == f"RIHS01_{digest}"


@given(st.floats(0, 2**31 - 2))
def test_a_stamp_survives(seconds):
    assert seconds_of(build("builtin_interfaces/msg/Time", **time_of(seconds))) == pytest.approx(seconds, abs=1e-6)


def test_integers_and_float32_reach_a_subscriber_as_their_value():
    point = generated(build("geometry_msgs/msg/Point", x=3, y=np.float32(0.5)))
    assert (point.x, point.y, point.z) == (3.0, 0.5, 0.0)


@given(
    st.lists(st.tuples(st.floats(0, 300), st.floats(0, 1), st.sampled_from(["vehicle", "é"])), max_size=9),
    st.none() | st.floats(0, 50),
)
def test_a_report_survives(rows, speed):
    distance, iou, names = zip(*rows, strict=True) if rows else ([], [], [])
    samples = Samples.of(distance, iou, 0.5, time=12.5, track=2**40, class_name=names, box=[1, 2, 3, 4])
    report = QualityReport(
        12.5, samples, samples[:1], (InputHealth("lidar", "/a", 0.1, 0.2, "b"),), speed=speed, epoch=7, extinction=0.01
    )
    again = unpack.report_of(through_rclpy(pack.report_message(report, "base_link")))
    for column in fields(Samples):
        np.testing.assert_array_equal(getattr(again.samples, column.name), getattr(samples, column.name))
    assert len(again.provisional) == min(len(rows), 1)
    assert replace(again, samples=None, provisional=None) == replace(report, samples=None, provisional=None)


def test_image_health_and_the_envelope_survive(envelope):
    health = ImageHealth(1.5, "camera", 640, 360, 0.5, 0.2, 0.1, repeated=True, detector="a", blank=True)
    assert unpack.image_health_of(through_rclpy(pack.image_health_message(health, header(1.5, "camera")))) == health
    assert envelope.assured_range > 0
    assert unpack.envelope_of(through_rclpy(pack.envelope_message(envelope, 1.0, "base_link"))) == envelope


def test_the_statuses_are_the_message_constants():
    assert all(getattr(ros_type("pcd_ros/msg/SafetyEnvelope"), status.name) == status for status in Status)


def test_detections_are_centre_and_size():
    found = Detections(1.0, "camera", np.array([[10.0, 20, 50, 40]]), np.array([0.8]), np.array(["vehicle"]))
    (one,) = generated(pack.detections_message(found, header(1.0, "camera"))).detections
    assert (one.bbox.center.position.x, one.bbox.center.position.y, one.bbox.size_x, one.bbox.size_y) == (
        30,
        30,
        40,
        20,
    )
    assert (one.results[0].hypothesis.class_id, one.results[0].hypothesis.score) == ("vehicle", 0.8)


def test_the_marker_is_the_range_over_the_field_of_view(envelope):
    arc = generated(markers_message(envelope, (), 1.0, "base_link")).markers[0].points[1:-1]
    assert [math.hypot(point.x, point.y) for point in arc] == pytest.approx([envelope.assured_range] * len(arc))
    assert [math.atan2(point.y, point.x) for point in (arc[0], arc[-1])] == pytest.approx([-0.4, 0.5])


def test_coverage_survives_and_is_drawn_all_around(envelope):
    coverage = (
        Sector(-math.pi, -2.0, "vehicle", "/rear", Status.PRIOR, 20.0, "the profile"),
        Sector(-2.0, 2.5, "vehicle", "", Status.NO_EVIDENCE, 0.0, "no camera"),
        Sector(2.5, math.pi, "vehicle", "/rear", Status.PRIOR, 20.0, "the profile"),
    )
    assert unpack.coverage_of(through_rclpy(pack.coverage_message(coverage, 1.0, "base_link"))) == coverage
    reversing = replace(envelope, field_of_view=(2.5, -2.0))
    markers = {each.ns: each for each in generated(markers_message(reversing, coverage, 1.0, "base_link")).markers}
    outline = markers["coverage/vehicle"]
    assert len(outline.colors) == len(outline.points) > 10
    assert {round(math.hypot(point.x, point.y)) for point in outline.points} == {0, 20}
    assert all(point.x <= 0 for name in ("coverage/vehicle", "envelope") for point in markers[name].points)
    assert markers["status"].pose.position.x < 0


def test_outrunning_the_range_is_an_error(envelope):
    def levels(each):
        message = diagnostics.diagnostics_message("/pcd/node", diagnostics.envelope_components(each), 1.0)
        return {status.name: ord(status.level) for status in generated(message).status}

    assert levels(envelope) == {"pcd/node: envelope": 0, "pcd/node: speed": 0}
    assert levels(replace(envelope, outrunning=True, warnings=("radar",))) == {
        "pcd/node: envelope": 1,
        "pcd/node: speed": 2,
    }
