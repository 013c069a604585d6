"""A real drive, rewritten as other vehicles would record it, gives the samples of the clean one."""

from dataclasses import replace
from functools import cache
from itertools import chain

import cv2
import numpy as np
import pytest
from support.sensors import cloud, detection, detections, image, radar_cloud, xyz

from pcd_ros.cli.main import main
from pcd_ros.messages import Packet, build, header, seconds_of
from pcd_ros.recordings.bag import Bag
from pcd_ros.recordings.bag_writer import BagWriter
from pcd_ros.recordings.labels import read_labels
from pcd_ros.recordings.tables import read_samples
from pcd_ros.sensors.clouds import decode_cloud
from pcd_ros.sensors.radar import decode_radar_scan

SECONDS = 0.9


def kind(packet):
    return packet.type_name.rpartition("/")[2]


def carrying(packet, message, **changes):
    return replace(Packet.of(packet.topic, packet.time, message), **changes)


def restamped(packet, stamp):
    head = build("std_msgs/msg/Header", **header(stamp, packet.message.header.frame_id))
    return carrying(packet, replace(packet.message, header=head))


def raw_12_bit_images(packet):
    if kind(packet) != "CompressedImage":
        return [packet]
    pixels = cv2.imdecode(packet.message.data, cv2.IMREAD_COLOR)[..., ::-1].astype(np.uint16) << 4
    message = replace(image(pixels, "rgb16", padding=6, big_endian=True), header=packet.message.header)
    return [carrying(packet, message, topic=packet.topic.removesuffix("/compressed"))]


def other_cloud_layouts(packet):
    if kind(packet) == "RadarScan":
        returns = decode_radar_scan(packet.raw)
        message = radar_cloud(returns.points, range_rate=returns.radial_speed)
    elif kind(packet) == "PointCloud2":
        points = np.r_[np.zeros((50, 3)), decode_cloud(packet.message).points, np.full((50, 3), np.nan)]
        message = cloud(xyz(points), {"z": ("f8", 1), "y": ("f4", 9), "x": ("f4", 15)}, 21, big_endian=True)
    else:
        return [packet]
    return [carrying(packet, replace(message, header=packet.message.header))]


def own_clocks(packet):
    offset = {"PointCloud2": -1.5e9, "RadarScan": 37}.get(kind(packet))
    return [restamped(packet, seconds_of(packet.message.header.stamp) + offset) if offset else packet]


def zero_stamps(packet):
    return [packet if kind(packet) == "TFMessage" else restamped(packet, 0)]


def everything_twice(packet):
    return [packet, packet]


def a_lidar_for_each_side(packet):
    """On one topic, with stamps that are equal or swap places."""
    if kind(packet) != "PointCloud2":
        return [packet]
    whole = decode_cloud(packet.message)
    apart = (0.0, -1e-4, 1e-4)[round(whole.stamp * 10) % 3]
    on_the_left = whole.points[:, 1] >= 0
    return [
        carrying(packet, cloud(xyz(whole.points[side]), stamp=stamp, frame_id=whole.frame_id))
        for side, stamp in ((on_the_left, whole.stamp), (~on_the_left, whole.stamp + apart))
    ]


def static_transforms_one_by_one_with_slashes(packet):
    if kind(packet) != "TFMessage":
        return [packet]
    links = [replace(link, child_frame_id=f"/{link.child_frame_id}") for link in packet.message.transforms]
    return [carrying(packet, replace(packet.message, transforms=[link])) for link in links]


def one_camera_info_for_twice_the_size_without_p(packet):
    if kind(packet) != "CameraInfo":
        return [packet]
    info = packet.message
    k = info.k * np.repeat([2, 2, 1], 3)
    message = replace(info, width=2 * info.width, height=2 * info.height, k=k, p=np.zeros(12))
    return [carrying(packet, message)] if packet.time % 1e8 < 0.01 else []


@pytest.fixture(scope="module")
def replay(data, tmp_path_factory):
    """The samples of the drive in a form. Its labels stand in for a detector."""
    labels, packets = read_labels(data / "bags" / "night_highway.labels.csv"), []
    with Bag(data / "bags" / "night_highway", end=SECONDS) as bag:
        for packet in bag.packets():
            packets.append(packet)
            if kind(packet) == "CompressedImage":
                boxes = labels.box[np.abs(labels.time - packet.time) < 0.01]
                found = [detection("car", 0.9, (box[:2] + box[2:]) / 2, box[2:] - box[:2]) for box in boxes]
                packets.append(Packet.of("/boxes", packet.time, detections(*found, stamp=packet.time)))

    @cache
    def run(form=lambda packet: [packet]):
        folder = tmp_path_factory.mktemp("form")
        with BagWriter(folder / "bag") as writer:
            for packet in chain.from_iterable(map(form, packets)):
                writer.write(packet)
        (folder / "own.yaml").write_text("inputs: {detections: /boxes}")
        assert main(["replay", f"{folder}/bag", "--config", f"{folder}/own.yaml", "--out", f"{folder}/out"]) == 0
        (folder / "bag" / "bag.mcap").unlink()
        return read_samples(folder / "out" / "samples.csv")

    return run


@pytest.mark.parametrize(
    "form",
    [
        raw_12_bit_images,
        other_cloud_layouts,
        own_clocks,
        zero_stamps,
        everything_twice,
        static_transforms_one_by_one_with_slashes,
        one_camera_info_for_twice_the_size_without_p,
    ],
)
def test_the_samples_are_those_of_the_clean_drive(replay, form):
    clean, found = replay(), replay(form)
    assert len(found) == len(clean) > 10
    for column in ("time", "distance", "quality"):
        assert getattr(found, column) == pytest.approx(getattr(clean, column), abs=0.002, rel=0)


def test_two_lidars_on_one_topic_are_both_used(replay):
    """The first sweep goes ahead with one side, so an object on the other is taken up later."""
    clean, found = replay(), replay(a_lidar_for_each_side)
    clean, found = (each[each.time > clean.time.max() - 0.25] for each in (clean, found))
    assert clean.bearing.min() < 0 < clean.bearing.max()
    assert np.sort(found.bearing) == pytest.approx(np.sort(clean.bearing), abs=0.01)
