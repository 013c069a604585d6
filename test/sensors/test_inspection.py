"""What the intake notes of a sensor's set-up. The doctor, replay and the nodes all show these notes."""

from dataclasses import replace

import numpy as np
import pytest
from support.sensors import OPTICAL, STAMP, camera_info, cloud, image, street, tf, transform, xyz

from pcd_ros.messages import Packet, build, header
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.types import CameraTopics, Role
from pcd_ros.settings import Settings

FRONT = CameraTopics("/front/image_raw", "/front/camera_info", "/boxes")
ROLES = {FRONT.image: Role.IMAGE, FRONT.camera_info: Role.CAMERA_INFO, FRONT.detections: Role.DETECTIONS}
ROLES |= {"/points": Role.LIDAR, "/tf_static": Role.TF_STATIC, "/back/camera_info": Role.CAMERA_INFO}
CENTIMETRES = xyz(np.random.default_rng(0).uniform(-2000, 2000, (50, 3)))


def heard(messages):
    intake = Intake(Settings(), [FRONT, CameraTopics("/back/image_raw", "/back/camera_info")])
    for topic, time, message in messages:
        intake.decode(ROLES[topic], Packet.of(topic, time, message))
    return intake


def changed(name, change):
    return [(topic, time, change(each, time) if topic == name else each) for topic, time, each in street()]


def thinned(name, keep):
    return [each for each in street(60) if each[0] != name or keep(round((each[1] - STAMP) * 10))]


def with_header(message, *values):
    return replace(message, header=build("std_msgs/msg/Header", **header(*values)))


def test_a_sound_vehicle_has_no_note_even_with_its_camera_on_its_side():
    on_its_side = transform("base_link", "camera", rotation=(0, 1, 0, 1))
    for mount in (transform("base_link", "camera", rotation=OPTICAL), on_its_side):
        assert not list(heard(street(mounts=[mount])).notes())


@pytest.mark.parametrize(
    ("messages", "topic", "words"),
    [
        (
            [*street(), ("/tf_static", STAMP, tf(transform("base_link", "lidar")))],
            "/tf_static",
            "two values for lidar",
        ),
        (street(lidar_clock=37), "/points", "its clock is 37.0 s ahead of the camera's"),
        (street(lidar_clock=-0.5), "/points", "0.5 s behind the camera's, which is taken for latency"),
        (changed("/points", lambda each, _: with_header(each, 0, "lidar")), "/points", "stamps are zero"),
        (thinned("/points", lambda number: number % 4), "/points", "messages are lost"),
        (thinned(FRONT.image, lambda number: number % 2), FRONT.image, "messages are lost"),
        (thinned("/points", lambda number: not number % 5), "/points", "too slow"),
        (changed(FRONT.camera_info, lambda _, time: camera_info(time, height=480)), FRONT.camera_info, "another shape"),
        (
            changed(FRONT.camera_info, lambda _, time: camera_info(time, "rear")),
            FRONT.camera_info,
            "CameraInfo in rear",
        ),
        (
            changed(FRONT.camera_info, lambda _, time: camera_info(time, width=320, height=180)),
            FRONT.camera_info,
            "principal point",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_warnings(messages, topic, words):
    intake = heard(messages)
    assert (list(intake.warnings), intake.faults) == ([topic], {})
    assert words in intake.warnings[topic]


@pytest.mark.parametrize(
    ("messages", "topic", "words"),
    [
        (
            changed(FRONT.camera_info, lambda _, time: camera_info(time, width=360, height=640)),
            FRONT.camera_info,
            "rotated",
        ),
        (
            changed(
                "/boxes", lambda each, time: with_header(each, time, ("camera", "rear")[round(time * 10 + 0.2) % 2])
            ),
            "/boxes",
            "several cameras, in camera and rear",
        ),
        (street(mounts=[transform("base_link", "camera")]), FRONT.camera_info, "not an optical frame"),
        (changed("/points", lambda _, time: cloud(CENTIMETRES, stamp=time)), "/points", "in metres"),
        (
            changed(FRONT.image, lambda _, time: image(np.zeros((64, 1024, 3), np.uint8), stamp=time)),
            FRONT.image,
            "panorama",
        ),
        (
            [
                ("/back/camera_info", STAMP, camera_info(frame_id="rear")),
                *changed("/boxes", lambda each, time: with_header(each, time, "rear")),
            ],
            "/boxes",
            "another camera",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faults(messages, topic, words):
    faults = heard(messages).faults
    assert list(faults) == [topic]
    assert words in faults[topic]


@pytest.mark.parametrize(
    ("second", "noted"),
    [
        ({}, ["shared"]),
        ({"later": -0.002}, ["shared"]),
        ({"later": 0.05, "frame_id": "rear"}, ["shared"]),
        ({"later": 0.05}, []),
        ({"later": 0.001}, []),
        ({"x": 1}, []),
    ],
)
def test_several_lidars_on_one_topic_are_told_from_half_sweeps_and_from_copies(second, noted):
    def pair(stamp, later=0.0, x=2, frame_id="lidar"):
        return cloud(xyz([1, 2, 3]), stamp=stamp), cloud(xyz([x, 2, 3]), stamp=stamp + later, frame_id=frame_id)

    messages = [("/points", stamp, each) for stamp in STAMP + np.arange(20) / 10 for each in pair(stamp, **second)]
    assert [note.subject for _, note in heard(messages).notes()] == noted
