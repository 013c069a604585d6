"""tf: chains, moving links and what is missing."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from support.sensors import decode, tf, transform

from pcd_ros.errors import InputError
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.limits import MAX_FRAMES
from pcd_ros.sensors.transforms import TransformTree
from pcd_ros.sensors.types import Link, Links, Role
from pcd_ros.settings import Settings


def tree_of(*transforms, role=Role.TF_STATIC, tree=None):
    tree = tree or TransformTree()
    for each in transforms:
        tree.add(decode(role, tf(each)))
    return tree


def driving(*stamps):
    """10 m/s along x, turning at 0.5 rad/s."""
    return [transform("odom", "base", (10 * t, 0, 0), (0, 0, np.sin(t / 4), np.cos(t / 4)), t) for t in stamps]


@given(order=st.permutations(range(1, 7)), seed=st.integers(0, 100), ends=st.tuples(*[st.integers(0, 6)] * 2))
def test_any_tree_sent_in_any_order_with_any_slashes(order, seed, ends):
    random, poses, links = np.random.default_rng(seed), [np.eye(4)], {}
    for child in range(1, 7):
        parent, shift, turn, pose = random.integers(child), random.normal(size=3), random.normal(size=4), np.eye(4)
        pose[:3] = np.c_[Rotation.from_quat(turn).as_matrix(), shift]
        poses.append(poses[parent] @ pose)
        links[child] = transform(f"/f{parent}", f"f{child}", shift, turn)
    found = tree_of(*(links[child] for child in order)).lookup(f"f{ends[0]}", f"/f{ends[1]}", 0.0)
    assert found == pytest.approx(np.linalg.inv(poses[ends[0]]) @ poses[ends[1]], abs=1e-9)


def test_a_moving_link_is_interpolated_although_out_of_order_and_repeated():
    found = tree_of(*driving(1, 3, 2, 2), role=Role.TF).lookup("odom", "base", 2.25)
    assert found == pytest.approx(tree_of(*driving(2.25)).lookup("odom", "base", 0))


def test_a_moving_link_holds_briefly_and_matters_only_on_its_path():
    tree = tree_of(*driving(1, 2), role=Role.TF, tree=tree_of(transform("base", "lidar", (1, 0, 0))))
    assert tree.lookup("odom", "base", 2.1)[0, 3] == 20
    assert tree.lookup("base", "lidar", 99)[0, 3] == 1
    with pytest.raises(InputError, match="from odom to base has no value"):
        tree.lookup("odom", "lidar", 3)


def test_a_fixed_mount_on_tf_holds_for_any_stamp_until_the_clock_jumps():
    tree = tree_of(transform("base", "camera"))
    tree_of(*(transform("base", "lidar", (1, 0, 0), stamp=t) for t in (5, 6)), role=Role.TF, tree=tree)
    assert tree.lookup("camera", "lidar", 1e9)[0, 3] == 1
    tree.forget_moving()
    assert tree.frames() == {"base", "camera"}


def test_a_new_static_transform_replaces_the_old():
    tree = tree_of(transform("base", "lidar", (1, 0, 0)), transform("base", "lidar", (2, 0, 0)))
    assert tree.lookup("base", "lidar", 0)[0, 3] == 2


@given(order=st.permutations(range(4)))
def test_two_parents_are_named_unless_they_agree_or_are_off_the_path(order):
    def tree(second):
        links = [("base", "roof", (1, 0, 0)), ("roof", "lidar", (1, 0, 0)), ("base", "lidar", second), ("base", "gps")]
        return tree_of(*(transform(*links[each]) for each in order))

    assert tree((2, 0, 0)).lookup("base", "lidar", 0)[0, 3] == 2
    assert tree((3, 0, 0)).lookup("gps", "roof", 0)[0, 3] == 1
    with pytest.raises(InputError, match="lidar two parents, base and roof"):
        tree((3, 0, 0)).lookup("gps", "lidar", 0)


def test_odometry_published_for_a_mounted_sensor_is_named_until_the_clock_jumps():
    tree = tree_of(*driving(1, 2), role=Role.TF, tree=tree_of(transform("vehicle", "base", (1, 0, 0))))
    with pytest.raises(InputError, match="base two parents, odom and vehicle"):
        tree.lookup("vehicle", "base", 2)
    tree.forget_moving()
    assert tree.lookup("vehicle", "base", 2)[0, 3] == 1


def test_two_publishers_of_one_link_are_named():
    def mounts(*places):
        return [transform("base", "lidar", (x, 0, 0), stamp=1 + at / 10) for at, x in enumerate(places)]

    for tree in (
        tree_of(*mounts(1, 1, 2, 1), role=Role.TF),
        tree_of(*mounts(2), role=Role.TF, tree=tree_of(*mounts(1))),
    ):
        with pytest.raises(InputError, match="two values for lidar in base"):
            tree.lookup("base", "lidar", 1.2)
    for tree in (
        tree_of(*mounts(1, 1.01, 1), role=Role.TF),
        tree_of(*mounts(1), role=Role.TF, tree=tree_of(*mounts(1))),
    ):
        assert tree.lookup("base", "lidar", 1.2)[0, 3] == pytest.approx(1)


def test_a_frame_may_be_handed_from_one_moving_parent_to_another():
    tree = tree_of(transform("map", "base", stamp=0.9), *driving(1), role=Role.TF)
    with pytest.raises(InputError, match="map and odom"):
        tree.lookup("odom", "base", 1)
    assert tree_of(*driving(2, 3), role=Role.TF, tree=tree).lookup("odom", "base", 3)[0, 3] == 30


def test_a_missing_link_is_named():
    tree = tree_of(transform("base", "lidar"), transform("mast", "camera"), transform("a", "b"), transform("b", "a"))
    with pytest.raises(InputError, match="between base and camera: base is a root, camera is under mast"):
        tree.lookup("base", "camera", 0)
    with pytest.raises(InputError, match="radar is in no transform"):
        tree.lookup("a", "radar", 0)
    with pytest.raises(InputError, match="no frame_id"):
        tree.lookup("base", "", 0)


def test_one_bad_transform_does_not_lose_the_others():
    intake = Intake(Settings())
    message = tf(transform("a", "b", (np.nan, 0, 0)), transform("a", "a"), transform("a", "c", rotation=(0, 0, 0, 0)))
    (link,) = decode(Role.TF_STATIC, message, intake).links
    assert link.child == "c"
    assert np.array_equal(link.parent_from_child, np.eye(4))
    assert intake.skipped.total() == 1


def test_a_frame_for_each_object_never_pushes_out_the_mounts():
    tree = tree_of(transform("base", "lidar"))
    tree.add(Links(tuple(Link(1.0, "base", f"object{n}", np.eye(4)) for n in range(2 * MAX_FRAMES)), static=False))
    assert len(tree.frames()) == MAX_FRAMES + 1
    assert "lidar" in tree.frames()
