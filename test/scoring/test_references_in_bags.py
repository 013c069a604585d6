"""A robot that passes people, recorded with each kind of range sensor, and with references that cannot see."""

from functools import cache

import numpy as np
import pytest
from support.range_messages import laser_scan, livox, packed
from support.rays import points, ranges
from support.sensors import (
    OPTICAL,
    STAMP,
    K,
    camera_info,
    cloud,
    detection,
    detections,
    image,
    tf,
    transform,
    vector,
    xyz,
)

from pcd_ros.messages import Packet, build, header
from pcd_ros.pipeline import Pipeline
from pcd_ros.recordings.bag import Bag
from pcd_ros.recordings.bag_writer import BagWriter
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.topics import choose_inputs
from pcd_ros.settings import Settings
from pcd_ros.simulation.lidar import fan

MOUNT, SCANNER = np.array([0.3, 0, 0.5]), np.array([0.3, 0, 0.2])
RAYS = fan(np.arange(-33, 33, 0.5), np.arange(-19, 19, 0.6)).T.astype(float)
PIXELS = np.stack(np.meshgrid(np.arange(160), np.arange(90)), axis=-1).reshape(-1, 2)
PIXEL_RAYS = np.column_stack([np.ones(len(PIXELS)), -(4 * PIXELS - K[:2, 2]) / K[[0, 1], [0, 1]]])
CHILD = (7.0, 0.0, 0.3, 0.4, 1.0)  # who stands in the path, and is never detected


def people(time):
    """Two who come toward the robot, which stands."""
    return [(start - 1.6 * time, side, 0.4, 0.5, 1.7) for start, side in ((8.5, 1.3), (9.0, -1.4))]


def box_of(x, y, length, width, height):
    corners = np.array(
        [(x + a * length, y + b * width, c) for a in (-0.5, 0.5) for b in (-0.5, 0.5) for c in (0, height)]
    )
    forward, left, up = (corners - MOUNT).T
    pixels = (K[:2, 2] - np.column_stack([left, up]) / forward[:, None] * K[[0, 1], [0, 1]]).clip(0, (640, 360))
    return detection("person", centre=(pixels.min(axis=0) + pixels.max(axis=0)) / 2, size=np.ptp(pixels, axis=0))


@cache
def swept(time):
    return points([*people(time), CHILD], RAYS, MOUNT, reach=25)


def plain(change=lambda found: found):
    return lambda time: [("/points", cloud(xyz(change(swept(time))), stamp=STAMP + time))]


def depth_camera(time):
    depth = ranges(PIXEL_RAYS, MOUNT, [*people(time), CHILD]).reshape(90, 160)
    yield "/depth/camera_info", camera_info(STAMP + time)
    yield (
        "/depth/image_rect_raw",
        image(np.where(depth < 25, depth * 1000, 0).astype(np.uint16), "16UC1", stamp=STAMP + time),
    )


def scanner(time):
    rays = fan(np.degrees(-2 + 0.005 * np.arange(800)), np.zeros(1)).T.astype(float)
    return [("/scan", laser_scan(STAMP + time, ranges(rays, SCANNER, [*people(time), CHILD])))]


def solids(listed):
    def at(time):
        found = [
            {
                "results": [{"hypothesis": {"class_id": "person", "score": 1.0}}],
                "bbox": {"center": {"position": vector((x, y, size[2] / 2))}, "size": vector(size)},
            }
            for x, y, *size in listed(time)
        ]
        head = header(STAMP + time, "base_link")
        return [("/objects", build("vision_msgs/msg/Detection3DArray", header=head, detections=found))]

    return at


def run(tmp_path, *sensors, turn_rate=0.0, seconds=3.2, **inputs):
    """The selection, the reports and the last envelope of a bag with these sensors."""
    mounts = [("lidar", MOUNT), ("camera", MOUNT, OPTICAL), ("scanner", SCANNER)]
    with BagWriter(tmp_path / "bag") as bag:
        bag.write(Packet.of("/tf_static", STAMP, tf(*(transform("base_link", *each) for each in mounts))))
        for time in np.arange(round(10 * seconds)) / 10:
            stamp = STAMP + time
            twist = build(
                "geometry_msgs/msg/TwistStamped", header=header(stamp, ""), twist={"angular": {"z": turn_rate}}
            )
            rows = [("/twist", twist), ("/front/camera_info", camera_info(stamp))]
            rows += [row for sensor in sensors for row in sensor(time)]
            for row in [*rows, ("/front/boxes", detections(*(box_of(*each) for each in people(time)), stamp=stamp))]:
                bag.write(row if isinstance(row, Packet) else Packet.of(row[0], stamp, row[1]))
    robot = {"reference": {"path_width": 0.9}, "envelope": {"bumper_offset": 0.4}}
    settings = Settings(inputs={"detections": "/front/boxes"} | inputs, **robot)
    with Bag(tmp_path / "bag") as bag:
        selection = choose_inputs(bag.topics, settings.inputs, bag.peek)
        assert not selection.problems
        events = [each.data for each in Pipeline(settings, selection, STAMP).run(bag.packets(selection.roles))]
    return selection, [each for each in events if isinstance(each, QualityReport)], events[-1]


def objects_in(reports):
    """Those that the detector was seen to find."""
    return {track for each in reports for track in each.samples.track[each.samples.quality > 0.55].tolist()}


@pytest.mark.parametrize(
    "sensor",
    [
        plain(),
        depth_camera,
        lambda time: [("/points/draco", packed("draco", STAMP + time, swept(time)))],
        lambda time: [livox("/livox/lidar", STAMP + time, swept(time)[::2].tolist())],
    ],
    ids=["cloud", "depth", "draco", "livox"],
)
def test_each_form_is_found_and_gives_samples_obstacles_and_a_free_path(tmp_path, sensor):
    _, reports, envelope = run(tmp_path, sensor)
    assert (len(objects_in(reports)), envelope.status.name) == (2, "NO_EVIDENCE")
    assert 6.3 < reports[-1].free_path < 6.8
    assert 6.3 < reports[-1].missed_obstacle < 7.3


def test_a_scanner_gives_obstacles_and_a_free_path_and_says_that_it_gives_no_evidence(tmp_path):
    _, reports, envelope = run(tmp_path, scanner)
    assert (sum(len(each.samples) for each in reports), reports[-1].reach, envelope.assured_range) == (0, 0, 0)
    assert "cannot give evidence" in reports[-1].unassured
    assert envelope.status.name != "FAULT"
    assert 6.3 < reports[-1].free_path < 6.8
    assert 6.3 < reports[-1].missed_obstacle < 7.3


def test_a_scanner_adds_its_obstacles_to_3d_boxes(tmp_path):
    _, reports, _ = run(tmp_path, scanner, solids(people), objects="/objects")
    assert (len(objects_in(reports)), reports[-1].unassured) == (2, "")
    assert 6.3 < reports[-1].missed_obstacle < 7.3


def test_a_scanner_beside_a_cloud_is_named_and_passed_over(tmp_path):
    selection, *_ = run(tmp_path, scanner, plain(), seconds=0.2)
    assert "/points is read in its place" in selection.left_out["/scan"]


def anywhere(time):
    return [(*place, 0.4, 0.5, 1.7) for place in np.random.default_rng(round(10 * time)).uniform(-300, 300, (8, 2))]


@pytest.mark.parametrize(
    ("sensor", "more", "words"),
    [
        (plain(lambda found: found[np.abs(found[:, 2]) < 0.03] * (1, 1, 0)), {}, "one plane"),
        (plain(lambda found: found * (1, -1, -1)), {}, "upside down"),
        (plain(lambda found: found[:, [1, 2, 0]] * (-1, -1, 1)), {}, "tf"),
        (plain(lambda found: found[found[:, 2] < -0.45]), {"seconds": 4.2}, "holds nothing"),
        (solids(lambda _: []), {"objects": "/objects", "seconds": 4.2}, "holds nothing"),
        (solids(anywhere), {"objects": "/objects"}, "its boxes jump"),
        (solids(people), {"objects": "/objects", "turn_rate": 12.0}, "not degrees"),
    ],
    ids=["plane", "hanging", "optical axes", "ground only", "no boxes", "jumping boxes", "degrees"],
)
def test_a_reference_that_could_notice_no_miss_is_a_fault(tmp_path, sensor, more, words):
    *_, envelope = run(tmp_path, sensor, **more)
    assert (envelope.status.name, envelope.assured_range) == ("FAULT", 0)
    assert words in envelope.reason
