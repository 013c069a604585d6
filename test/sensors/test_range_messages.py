"""The other forms of a range sensor's data, one message at a time."""

import struct

import cv2
import numpy as np
import pytest
from support.range_messages import laser_scan, livox, packed
from support.sensors import STAMP, XYZ, camera_info, compressed, decode, image

from pcd_ros.messages import Packet
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.types import Role
from pcd_ros.settings import Settings

POINTS = np.array([(10 * n, -n, n / 4) for n in range(1, 7)], np.float32)
# POINTS with an intensity, a ring and a time of n / 100, by libdraco 1.5.5 as point_cloud_transport calls it: an
# attribute for each field, a k-d tree and 14 bits.
DRACO = bytes.fromhex(
    "445241434f02030001008000010b64656475706c6963617465040100000000060000000106000901000000090100010009010002040901"
    "000304040100040409010005030e00000006000000490421c301813c0000000000686666d6cc040000909900100000f3ff030001000032"
    "2c3367e6006066ccc6cc1000ff9f9966df00008000f8ffff0000c84ccc949905000034b3040000000000000004000000000060060000"
    "2041000048420e0000c0c00000a0400e0000803e0000a03f0e0000e0400000803f0e0ad7233ccccc4c3d0e"
)
DRACO_LAYOUT = XYZ | {"intensity": ("f4", 12), "ring": ("u2", 16), "time": ("f4", 20)}


@pytest.mark.parametrize("frame_id", ["a", "livox", "livox_frame"])
def test_livox_points_and_their_times_wherever_the_header_ends(frame_id):
    packet = livox("/livox/lidar", STAMP, [(0, 0, 0), *POINTS.tolist()], frame_id, step=10**7)
    found = Intake(Settings()).decode(Role.LIDAR, packet)
    assert (found.stamp, found.frame_id, found.points.tolist()) == (STAMP, frame_id, POINTS.tolist())
    assert found.time == pytest.approx(np.arange(1, 7) / 100)


@pytest.mark.parametrize("codec", ["draco", "zlib", "zstd"])
def test_a_compressed_cloud(codec):
    found = decode(Role.LIDAR, packed(codec, STAMP, POINTS)).points
    assert found[found[:, 0].argsort()] == pytest.approx(POINTS, abs=0.002)


def test_draco_with_an_attribute_for_each_field():
    found = decode(Role.LIDAR, packed("draco", STAMP, POINTS, DRACO, layout=DRACO_LAYOUT, step=24))
    order = found.points[:, 0].argsort()
    assert found.points[order] == pytest.approx(POINTS, abs=0.002)
    assert found.time[order] == pytest.approx(np.arange(1, 7) / 100, abs=1e-5)


@pytest.mark.parametrize(
    ("codec", "data", "words"),
    [
        ("draco", DRACO[:100], "damaged"),
        ("draco", b"", "damaged"),
        ("zlib", b"none", "damaged"),
        ("zstd", b"none", "damaged"),
        ("zstd", b"", "less data"),
        ("cloudini", b"CLOUDINI", "use draco, zlib or zstd"),
    ],
)
def test_what_cannot_be_unpacked_is_named(codec, data, words):
    assert words in decode(Role.LIDAR, packed(codec, STAMP, POINTS, data))


def test_a_cut_or_empty_livox_message_is_named():
    intake, whole = Intake(Settings()), livox("/livox", STAMP, POINTS.tolist())
    assert intake.decode(Role.LIDAR, Packet("/cut", whole.type_name, STAMP, whole.raw[:-9])) is None
    assert intake.decode(Role.LIDAR, livox("/empty", STAMP, [])) is None
    assert ("less data" in intake.problems["/cut"], "no points" in intake.problems["/empty"]) == (True, True)


def as_compressed_depth(encoding, values, head=bytes(12)):
    data = np.frombuffer(head + cv2.imencode(".png", values)[1].tobytes(), np.uint8)
    return compressed(data, f"{encoding}; compressedDepth png")


DEPTH = np.zeros((180, 320), np.float32)  # half the size that CameraInfo states
DEPTH[90, 160], DEPTH[141, 285] = 2.0, 4.0
MILLIMETRES = np.where(DEPTH > 0, 1000 * DEPTH, np.eye(180, 320) * 0xFFFF).astype(np.uint16)
INVERSE = np.where(DEPTH > 0, 10_000 / np.maximum(DEPTH, 1) - 1000, 0).astype(np.uint16)


@pytest.mark.parametrize(
    "message",
    [
        image(MILLIMETRES, "16UC1", padding=4, big_endian=True),
        image(np.where(DEPTH > 0, DEPTH, np.float32(np.nan)), "32FC1"),
        image(np.where(DEPTH > 0, DEPTH, np.float32(np.inf)), "32FC1"),
        as_compressed_depth("16UC1", MILLIMETRES),
        as_compressed_depth("32FC1", INVERSE, struct.pack("<iff", 0, 10_000, -1000)),
    ],
)
def test_a_depth_image_by_the_camera_info_of_its_frame(message):
    intake = Intake(Settings())
    intake.decode(Role.CAMERA_INFO, Packet.of("/colour/info", STAMP, camera_info(frame_id="colour", width=320)))
    assert "no CameraInfo" in decode(Role.LIDAR, message, intake)
    intake.decode(Role.CAMERA_INFO, Packet.of("/depth/info", STAMP, camera_info()))
    assert decode(Role.LIDAR, message, intake).points == pytest.approx(np.array([[0, 0, 2], [2, 0.8, 4]]), abs=1e-3)


def test_a_colour_image_is_no_depth_image():
    assert "holds no depth" in decode(Role.LIDAR, image(np.zeros((4, 4, 3), np.uint8)))


def test_only_a_scans_infinite_ranges_show_that_nothing_is_there():
    scan = decode(Role.LIDAR, laser_scan(STAMP, [np.nan, 0, -np.inf, 0.01, 5, np.inf], first=-2, step=0.5))
    assert scan.points.tolist() == [[5, 0, 0]]
    assert scan.open_ends == pytest.approx(15 * np.array([[np.cos(0.5), np.sin(0.5), 0]]))
    assert "no returns" in decode(Role.LIDAR, laser_scan(STAMP, [np.inf] * 9))
    assert "radians" in decode(Role.LIDAR, laser_scan(STAMP, [5] * 360, first=-180, step=1))
