"""The camera model against OpenCV's, and every form of CameraInfo."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.sensors import K, camera_info, decode

from pcd_ros.sensors.camera import decode_camera
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.topic_names import named_rectified
from pcd_ros.sensors.types import CameraTopics, Role
from pcd_ros.settings import Settings

POINTS = np.random.default_rng(0).uniform((-5, -3, 10), (5, 3, 60), (200, 3))
BARREL = [-0.3, 0.08, 0.002, 0.001, 0.0]
ZERO = np.zeros(3)


def through(p):
    projected = np.c_[POINTS, np.ones(len(POINTS))] @ p.T
    return projected[:, :2] / projected[:, 2:]


PINHOLE = through(np.c_[K, ZERO])


@given(
    model=st.sampled_from([("plumb_bob", 5), ("plumb_bob", 4), ("rational_polynomial", 8), ("equidistant", 4)]),
    seed=st.integers(0, 1000),
)
def test_each_lens_model_projects_as_opencv_does_and_rays_undo_it(model, seed):
    name, count = model
    d = np.random.default_rng(seed).uniform(-1, 1, count) * [0.3, 0.1, 0.005, 0.005, 0.02, 0.2, 0.05, 0.01][:count]
    project = cv2.fisheye.projectPoints if name == "equidistant" else cv2.projectPoints
    camera = decode_camera(camera_info(distortion_model=name, d=d))
    pixels = camera.project(POINTS)
    assert pixels == pytest.approx(project(POINTS[None], ZERO, ZERO, K, d)[0].reshape(-1, 2), abs=1e-6)
    assert camera.rays(pixels) == pytest.approx(POINTS / POINTS[:, 2:], abs=1e-5)


def test_points_behind_the_camera_or_folded_back_by_the_polynomial_are_nan():
    d = np.array([-0.3, 0, 0, 0, 0])
    points = np.array([[1.8, 0, 1], [0, 0, -5], [1, 1, 0]])
    assert 320 < cv2.projectPoints(points[:1], ZERO, ZERO, K, d)[0][0, 0, 0] < 640
    assert np.isnan(decode_camera(camera_info(d=d)).project(points)).all()


def test_a_fisheye_bends_even_without_coefficients():
    camera = decode_camera(camera_info(distortion_model="equidistant"))
    assert camera.project(np.array([[1.0, 0, 1]]))[0] == pytest.approx([320 + 500 * np.pi / 4, 180])


@pytest.mark.parametrize("name", ["image_rect", "image_rect_color/compressed", "rect/image", "image_undistorted"])
def test_a_rectified_image_goes_by_p_and_has_no_distortion(name):
    p = np.array([[450.0, 0, 310, 0], [0, 450, 170, 0], [0, 0, 1, 0]])
    intake = Intake(Settings(), [CameraTopics("/other/image_raw", "/other"), CameraTopics(f"/camera/{name}", "/topic")])
    assert decode(Role.CAMERA_INFO, camera_info(d=BARREL, p=p), intake).project(POINTS) == pytest.approx(through(p))


def test_other_names_are_raw_unless_the_settings_say_otherwise():
    assert not any(map(named_rectified, ["/cam/image_raw", "/direct/image", "/cam/unrectified", "/cam/image_color"]))
    for geometry, topic in (("rectified", "/image"), ("raw", "/image_rect")):
        intake = Intake(Settings(inputs={"image_geometry": geometry}), [CameraTopics(topic, "/topic")])
        assert (decode(Role.CAMERA_INFO, camera_info(d=BARREL), intake).lens is None) == (geometry == "rectified")


@pytest.mark.parametrize("rectified", [False, True])
@pytest.mark.parametrize("missing", [{"k": np.zeros(9)}, {"p": np.zeros(12)}, {"distortion_model": ""}], ids=str)
def test_k_or_p_left_at_zero(rectified, missing):
    assert decode_camera(camera_info(**missing), rectified).project(POINTS) == pytest.approx(PINHOLE)


def test_binning_and_a_region_of_interest():
    roi = {"x_offset": 40, "y_offset": 20, "width": 400, "height": 300}
    camera = decode_camera(camera_info(binning_x=2, binning_y=3, roi=roi))
    assert (camera.width, camera.height) == (200, 100)
    assert camera.project(POINTS) == pytest.approx((PINHOLE - [40, 20]) / [2, 3])


def test_a_stereo_offset_counts_once():
    p = np.c_[K, [-500 * 0.54, 2.0, 0.003]]
    camera = decode_camera(camera_info(p=p), rectified=True)
    assert camera.project(POINTS) == pytest.approx(through(p))
    assert camera.origin[0] == pytest.approx(0.54, abs=0.01)
    in_its_own_frame = decode_camera(camera_info(frame_id="zed_right_optical", p=p), rectified=True)
    assert in_its_own_frame.project(POINTS) == pytest.approx(PINHOLE)


def test_a_size_that_disagrees_with_the_image_or_is_left_out():
    assert decode_camera(camera_info()).for_size(1920, 1080).project(POINTS) == pytest.approx(3 * PINHOLE)
    sizeless = decode_camera(camera_info(width=0, height=0)).for_size(640, 360)
    assert sizeless == decode_camera(camera_info())


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"k": np.zeros(9), "p": np.zeros(12)}, "not calibrated"),
        ({"k": np.eye(3), "p": np.eye(3, 4)}, "not calibrated"),
        ({"d": [np.nan] * 5}, "not finite"),
        ({"d": BARREL, "distortion_model": "double_sphere"}, "'double_sphere' is not supported"),
        ({"d": [0.1] * 14}, "too many"),
    ],
)
def test_an_unusable_calibration_is_named(fields, cause):
    assert cause in decode(Role.CAMERA_INFO, camera_info(**fields))


def test_a_repeated_camera_info_has_its_own_stamp_and_a_new_calibration_is_taken():
    intake, messages = Intake(Settings()), [camera_info(), camera_info(), camera_info(d=BARREL)]
    messages[1].header.stamp.sec += 1
    assert [decode(Role.CAMERA_INFO, each, intake) for each in messages] == list(map(decode_camera, messages))
