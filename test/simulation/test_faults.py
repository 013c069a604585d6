from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.simulation import SEDAN, crop, decoded, scenario

from pcd_ros.errors import InputError
from pcd_ros.messages import Packet, build
from pcd_ros.recordings.bag import Bag
from pcd_ros.recordings.labels import read_labels
from pcd_ros.sensors.topics import choose_inputs
from pcd_ros.sensors.types import CameraTopics, Role
from pcd_ros.settings import Settings
from pcd_ros.simulation.drive import EPOCH, Drive
from pcd_ros.simulation.faults import inject

DRIVE = Drive(scenario(duration=0.6, speed=5, actors=[SEDAN], lidar={"step": 0.5}))


@pytest.fixture(scope="module")
def clean():
    return list(DRIVE.packets())


def faulty(packets, roles=DRIVE.roles, cameras=DRIVE.cameras, **fault):
    return list(inject(packets, Settings(faults={"it": fault}), roles, cameras))


def frames(packets):
    return decoded(packets, DRIVE.roles, Role.IMAGE)


def of(role, packets):
    return [packet for packet in packets if DRIVE.roles[packet.topic] is role]


@pytest.mark.parametrize("kind", ["fog", "rain", "darkness", "blur", "covered", "frozen", "knocked"])
def test_a_camera_fault_changes_the_pictures_of_its_time_and_nothing_else(clean, kind):
    spoilt = faulty(clean, kind=kind, start=0.2, end=0.4, **({"yaw": 2} if kind == "knocked" else {}))
    changed = [before for before, after in zip(clean, spoilt, strict=True) if before != after]
    assert changed == of(Role.IMAGE, clean)[2:4]
    assert [frame.stamp for frame in frames(spoilt)] == [frame.stamp for frame in frames(clean)]


def test_a_frozen_camera_repeats_its_last_picture(clean):
    pictures = [frame.bgr for frame in frames(faulty(clean, kind="frozen", start=0.2))]
    assert [np.array_equal(picture, pictures[1]) for picture in pictures] == [False, *[True] * 5]


def test_a_covered_lens_is_dark_but_not_frozen(clean):
    first, second, *_ = (frame.bgr for frame in frames(faulty(clean, kind="covered")))
    assert first.mean() < 10
    assert not np.array_equal(first, second)


@pytest.mark.parametrize(("turn", "direction"), [({"yaw": 2}, (1, 0)), ({"pitch": 2}, (0, -1))])
def test_a_knocked_camera_moves_the_picture_by_its_angle(clean, turn, direction):
    before, after = frames(clean)[0].bgr, frames(faulty(clean, kind="knocked", **turn))[0].bgr
    found = cv2.minMaxLoc(cv2.matchTemplate(after, before[80:120, 140:180], cv2.TM_SQDIFF))[2]
    focal = decoded(clean, DRIVE.roles, Role.CAMERA_INFO)[0].focal[0]
    assert np.subtract(found, (140, 80)) == pytest.approx(np.multiply(direction, focal * np.radians(2)), abs=1)


def test_a_silent_sensor_loses_its_messages_for_a_while(clean):
    spoilt = faulty(clean, kind="silent", sensor="lidar", start=0.2, end=0.4)
    assert [packet for packet in clean if packet not in spoilt] == of(Role.LIDAR, clean)[2:4]


@given(st.floats(0.001, 2), st.floats(0, 0.25), st.sampled_from(["radar", "/lidar/points"]))
def test_a_delay_keeps_every_message_and_the_order_of_time(clean, seconds, start, sensor):
    late = faulty(clean, kind="delay", sensor=sensor, seconds=seconds, start=start, end=start + 0.2)
    was = {packet.raw: packet.time for packet in clean}
    delays = [packet.time - was[packet.raw] for packet in late]
    assert [packet.time for packet in late] == sorted(packet.time for packet in late)
    assert len(late) == len(clean)
    assert [delay for delay in delays if delay] == pytest.approx([seconds] * 2, abs=1e-5)


def test_a_clock_jump_moves_all_stamps_but_not_the_times_of_receipt(clean):
    jumped = faulty(clean, kind="clock_jump", seconds=-100, start=0.3)
    assert [packet.time for packet in jumped] == [packet.time for packet in clean]
    assert [frame.stamp - EPOCH for frame in frames(jumped)] == pytest.approx(
        [0, 0.1, 0.2, -99.7, -99.6, -99.5], abs=1e-5
    )
    assert decoded(jumped, DRIVE.roles, Role.TF)[-1].links[0].stamp - EPOCH == pytest.approx(-99.45)
    assert decoded(jumped, DRIVE.roles, Role.LIDAR)[-1].stamp - EPOCH == pytest.approx(-99.47)


def test_fog_from_the_lidars_depth_is_as_thick_on_a_car_as_fog_from_the_true_depth(clean):
    fog = {"kind": "fog", "visibility": 60}
    true = next(iter(frames(Drive(scenario(speed=5, actors=[SEDAN], weather={"fog": fog})).packets())))
    box = DRIVE.frame_labels(0).box[0]
    assert np.abs(crop(frames(faulty(clean, **fog))[0].bgr, box) - crop(true.bgr, box)).mean() < 6


def test_fog_without_a_lidar_is_refused_and_a_damaged_picture_passes(clean):
    with pytest.raises(InputError, match=r"cannot inject fog at 0\.0 s: its depth comes from the LiDAR"):
        faulty([packet for packet in clean if "lidar" not in packet.topic], kind="fog")
    damaged = [replace(packet, raw=packet.raw[:30]) for packet in of(Role.IMAGE, clean)]
    assert faulty(damaged, kind="blur") == faulty(damaged, kind="clock_jump", seconds=5) == damaged
    assert len(frames(faulty(damaged[:1] + of(Role.IMAGE, clean)[1:], kind="frozen", start=0.1)[1:])) == 5


def test_a_fault_that_cannot_reach_the_frames_of_a_video_is_refused():
    packet = Packet.of(DRIVE.cameras[0].image, 1.0, build("sensor_msgs/msg/CompressedImage", format="h264"))
    with pytest.raises(InputError, match="it is video"):
        faulty([packet], kind="blur")


def test_fog_on_a_real_bag_follows_the_labelled_distances(data):
    with Bag(data / "bags" / "kitti_city", start=10, end=10.3) as bag:
        selection = choose_inputs(bag.topics, Settings().inputs, bag.peek)
        roles = selection.roles
        clean = list(bag.packets())
    before, after = (
        decoded(each, roles, Role.IMAGE)[0] for each in (clean, faulty(clean, roles, selection.cameras, kind="fog"))
    )
    labels = read_labels(data / "bags" / "kitti_city.labels.csv")
    labels = labels[labels.scorable & (labels.occluded == 0) & (np.abs(labels.time - before.stamp) < 0.01)]
    contrast = np.array([crop(after.bgr, box).std() / crop(before.bgr, box).std() for box in labels.box])
    assert len(labels)
    assert contrast == pytest.approx(np.exp(-3 * labels.distance / 60), abs=0.12)


def test_each_camera_of_a_real_ring_gets_fog_from_its_own_depth(data):
    names = ("front", "front_right", "back_left")
    cameras = [CameraTopics(f"/camera/{name}/image_rect/compressed", f"/camera/{name}/camera_info") for name in names]
    roles = {"/tf_static": Role.TF_STATIC, "/lidar/top/points": Role.LIDAR}
    roles |= {each.image: Role.IMAGE for each in cameras} | {each.camera_info: Role.CAMERA_INFO for each in cameras}
    with Bag(data / "bags" / "lyft_street", start=3, end=3.25) as bag:
        clean = list(bag.packets())
    foggy = list(inject(clean, Settings(faults={"it": {"kind": "fog", "visibility": 90}}), roles, cameras))
    for name, camera in zip(names, cameras, strict=True):
        before, after = (decoded(each, {camera.image: Role.IMAGE}, Role.IMAGE)[0] for each in (clean, foggy))
        labels = read_labels(data / "bags" / f"lyft_street.{name}.labels.csv")
        labels = labels[(labels.occluded == 0) & (np.abs(labels.time - before.stamp) < 0.01)]
        contrast = np.array([crop(after.bgr, box).std() / crop(before.bgr, box).std() for box in labels.box])
        assert np.median(np.abs(contrast - np.exp(-3 * labels.distance / 90))) < 0.12

    one = inject(clean, Settings(faults={"it": {"kind": "blur", "camera": "front"}}), roles, cameras)
    assert {after.topic for before, after in zip(clean, one, strict=True) if before != after} == {cameras[0].image}
