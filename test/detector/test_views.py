import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from support.detector import constant_model, detr_model, stage_of

from pcd_ros.detector.views import View, Views
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.types import Frame, Link, Links
from pcd_ros.settings import Settings

OPTICAL = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])
FRAME = Frame(0.0, "camera", np.zeros((1200, 1600, 3), np.uint8))
WIDE = Camera(0.0, "camera", 1600, 1200, (450.0, 450.0), (800.0, 600.0))


def mounted(x=1.0, z=1.5, yaw=0.0, pitch=0.0, roll=0.0, static=True):
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_euler("ZYX", [yaw, pitch, roll], degrees=True).as_matrix() @ OPTICAL
    pose[:3, 3] = x, 0, z
    return Links((Link(0.0, "base_link", "camera", pose),), static)


def view_with(*geometry, frame=FRAME, **detector):
    views = Views(Settings(detector=detector))
    for data in geometry:
        views.receive(data)
    return views.of(frame)


def rows_with(*geometry, **detector):
    return view_with(*geometry, **detector).rows


@given(
    st.floats(300, 2000),
    st.floats(-1, 3.9),
    st.floats(0.4, 2),
    st.floats(0, 1),
    st.sampled_from([0, 50, 180]),
    st.floats(-15, 15),
    st.sampled_from([0, 5, 90, 180, 270]),
)
def test_pedestrians_from_4_m_and_trucks_from_8_m_stay_whole(focal, x, z, base_height, yaw, pitch, roll):
    camera = Camera(0.0, "camera", 1600, 1200, (focal, focal), (800.0, 600.0))
    links = mounted(x, z - base_height, yaw, pitch, roll)
    view = view_with(camera, links)
    top, bottom = view.rows
    bearing = np.linspace(0, 2 * np.pi, 720)
    points = np.vstack(
        [
            np.column_stack([distance * np.cos(bearing), distance * np.sin(bearing), np.full(720, up - base_height)])
            for distance, height in ((4, 2), (8, 4), (30, 4), (200, 4))
            for up in np.linspace(0, height, 9)
        ]
    )
    pose = links.links[0].parent_from_child
    u, v = camera.project((points - pose[:3, 3]) @ pose[:3, :3]).T
    in_view = (v, 1600 - u, 1200 - v, u)[view.turns][(u >= 0) & (u <= 1600) & (v >= 0) & (v <= 1200)]
    assert top <= in_view.min() <= in_view.max() <= bottom


def test_a_wide_lens_loses_its_sky():
    assert rows_with(WIDE, mounted())[0] > 150


MOVING = mounted(static=False), mounted(yaw=10, static=False)


@pytest.mark.parametrize("geometry", [(), (WIDE,), (mounted(),), (WIDE, *MOVING), (WIDE, mounted(x=5))])
def test_without_a_known_fixed_camera_only_the_bonnet_goes(geometry):
    assert rows_with(*geometry) == (0, 1200)
    assert rows_with(*geometry, bonnet=0.25) == (0, 900)


@pytest.mark.parametrize(("crop", "cropped"), [(True, True), (False, False)])
def test_the_crop_saves_rows_at_the_same_scale_and_boxes_stay_in_source_pixels(tmp_path, crop, cropped):
    model = detr_model(tmp_path / "m.onnx", [({3: 0.9}, (0.5, 0.5, 1, 1))], shape=(1, 3, "h", "w"))
    stage, view = stage_of(model), view_with(WIDE, mounted(), crop=crop, bonnet=0.2)
    (_, whole), (_, placed) = stage.prepare(FRAME), stage.prepare(FRAME, view)
    assert (placed.size[1] < 0.8 * whole.size[1]) == cropped
    assert placed.size[1] / (placed.bottom - placed.top) == pytest.approx(whole.size[1] / 1200, rel=0.01)
    assert stage.detect(FRAME, view).box == pytest.approx(np.array([[0, placed.top, 1600, placed.bottom]]))


def test_each_camera_has_its_own_view_and_only_one_that_looks_ahead_has_a_bonnet():
    views = Views(Settings(detector={"bonnet": 0.25}))
    narrow = Camera(0.0, "rear", 1600, 1200, (2000.0, 2000.0), (800.0, 600.0))
    rear = Link(0.0, "base_link", "rear", mounted(yaw=180, roll=180).links[0].parent_from_child)
    views.receive(Links((*mounted().links, rear), static=True))
    views.receive(WIDE, "/front")
    views.receive(narrow, "/rear")
    assert views.of(FRAME, "/front") == View(0, (rows_with(WIDE, mounted())[0], 900))
    assert views.of(FRAME, "/rear") == View(2, (0, 1200))


@pytest.mark.parametrize("roll", [0, 90, 180, 270])
def test_a_rotated_camera_is_turned_so_that_the_sky_is_on_top(tmp_path, roll):
    links = mounted(roll=roll)
    pose = links.links[0].parent_from_child
    u, v = WIDE.project((np.array([[11.0, 0, 6]]) - pose[:3, 3]) @ pose[:3, :3])[0].astype(int)
    frame = Frame(0.0, "camera", np.zeros_like(FRAME.bgr))
    frame.bgr[v - 20 : v + 20, u - 20 : u + 20] = 255
    stage = stage_of(detr_model(tmp_path / "m.onnx", [({3: 0.9}, (0.5, 0.5, 1, 1))], shape=(1, 3, "h", "w")))
    inputs, placement = stage.prepare(frame, view_with(WIDE, links, crop=False))
    rows, columns = np.nonzero(inputs["pixel_values"][0, 0] > 0)
    assert rows.max() < 0.4 * placement.canvas[1]
    assert columns.mean() == pytest.approx(placement.canvas[0] / 2, abs=2)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_boxes_and_masks_of_a_turned_image_are_turned_back(tmp_path, turns):
    outputs = {"dets": [[[20.0, 10, 100, 50, 0.9]]], "labels": [[2]], "masks": [[np.tril(np.ones((28, 28)))]]}
    steps = [
        {"type": "Resize", "size": [200, 100]},
        {"type": "Normalize", "mean": [0] * 3, "std": [1] * 3, "to_rgb": False},
    ]
    pipeline = {"pipeline.json": json.dumps({"pipeline": {"tasks": [{"transforms": steps}]}})}
    stage = stage_of(constant_model(tmp_path / "m.onnx", {"input": [1, 3, 100, 200]}, outputs, **pipeline))
    upright = np.random.default_rng(0).integers(0, 256, (200, 400, 3), np.uint8)
    frames = Frame(0.0, "", upright), Frame(0.0, "", np.rot90(upright, -turns).copy())
    assert np.array_equal(stage.prepare(frames[0])[0]["input"], stage.prepare(frames[1], View(turns))[0]["input"])
    expected, found = stage.detect(frames[0], masks=True), stage.detect(frames[1], View(turns), masks=True)
    assert np.array_equal(np.rot90(found.mask[0], turns), expected.mask[0])
    rows, columns = np.nonzero(found.mask[0])
    assert found.box[0] == pytest.approx([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])


@pytest.mark.parametrize("roll", [0, 90, 180])
def test_the_horizon_rises_in_the_upright_image_when_the_camera_looks_down(roll):
    height = 1600 if roll == 90 else 1200
    expected = 0.5 - 450 * np.tan(np.radians(10)) / height
    assert view_with(WIDE, mounted(pitch=10, roll=roll), crop=False).horizon == pytest.approx(expected, abs=1e-3)
