"""A convention that puts boxes beside their objects is named, and a detector that is merely poor is not accused."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pcd_ros.scoring.camera.displacement import Comparison, Displacement
from pcd_ros.sensors.camera import Camera

WIDTH, HEIGHT = 1280, 720
CAMERA = Camera(0.0, "camera", WIDTH, HEIGHT, (1000.0, 1000.0), (WIDTH / 2, HEIGHT / 2))
STAMPS = itertools.count(0, 0.1)


def watch(displacement, send, seed=0, frames=15, objects=3):
    """Cars that drift across the image, whose centres and sizes the detector passes through `send`."""
    random = np.random.default_rng(seed)
    centre, size = (
        random.uniform((100, 420), (1100, 500), (objects, 2)),
        random.uniform((80, 30), (120, 40), (objects, 2)),
    )
    for _ in range(frames):
        centre += (3, 0)
        sent = np.transpose(send(*(centre + random.normal(0, 1, centre.shape)).T, *size.T))
        found = np.hstack([sent[:, :2] - sent[:, 2:] / 2, sent[:, :2] + sent[:, 2:] / 2])
        if objects:
            expected, every = np.hstack([centre - size / 2, centre + size / 2]), np.ones((objects, objects), bool)
            displacement.add(Comparison(next(STAMPS), np.arange(objects), expected, every[0], found, every, CAMERA))
    return displacement.fault.words if displacement.fault else ""


@pytest.mark.parametrize(
    ("send", "words"),
    [
        (lambda x, y, w, h: (x - w / 2, y - h / 2, w, h), "top left corner"),
        (lambda x, y, w, h: (x, y, x + w / 2, y + h / 2), "bottom right corner"),
        (lambda x, y, w, h: (x - w / 2, y - h / 2, x + w / 2, y + h / 2), "two corners"),
        (lambda x, y, w, h: (x, y, w / 2, h / 2), "half the size"),
        (lambda x, y, w, h: (x, y, h, w), "width and height"),
        (lambda x, y, w, h: (y, x, h, w), "x and y"),
        (lambda x, y, w, h: (WIDTH - x, y, w, h), "mirrored"),
        (lambda x, y, w, h: (x, HEIGHT - y, w, h), "from the bottom"),
        (lambda x, y, w, h: (y, WIDTH - x, h, w), "turned left"),
        (lambda x, y, w, h: (x, y - h / 2, w, h), "too high"),
        (lambda x, y, w, h: (x * 416 / WIDTH, y * 416 / HEIGHT, w * 416 / WIDTH, h * 416 / HEIGHT), "do not fit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_named_until_the_boxes_line_up(send, words):
    displacement = Displacement()
    assert words in watch(displacement, send)
    assert words in watch(displacement, send, objects=0)
    assert not watch(displacement, lambda *box: box, frames=20)


@settings(max_examples=20)
@given(seed=st.integers(0, 1 << 30), scatter=st.sampled_from([0, 10, 30, 300]))
def test_boxes_that_are_only_scattered_are_no_mistake(seed, scatter):
    random = np.random.default_rng(seed)

    def scattered(x, y, w, h):
        return x + random.normal(0, scatter, len(x)), y + random.normal(0, scatter / 3, len(y)), w, h

    assert not watch(Displacement(), scattered, seed, frames=40)


def test_one_object_proves_nothing():
    assert not watch(Displacement(), lambda x, y, w, h: (WIDTH - x, y, w, h), frames=40, objects=1)


def test_one_detection_that_drifts_over_two_missed_neighbours_proves_nothing():
    displacement, parked = Displacement(), np.array([[300.0, 400, 400, 460], [360, 400, 460, 460]])
    for step in range(30):
        near_car = np.array([[700 + 5 * step, 380, 930 + 5.8 * step, 600]])
        exact, same_class = np.ones(2, bool), np.ones((2, 1), bool)
        expected = parked - 2 * step * np.array([1, 0, 1, 0])
        displacement.add(Comparison(next(STAMPS), np.arange(2), expected, exact, near_car, same_class, CAMERA))
        assert not displacement.fault


def test_two_detections_prove_a_mistake_although_their_objects_overlap():
    displacement, parked = Displacement(), np.array([[300.0, 400, 400, 460], [380, 400, 480, 460]])
    for step in range(15):
        expected = parked - 2 * step * np.array([1, 0, 1, 0])
        sent = expected * np.tile([416 / WIDTH, 416 / HEIGHT], 2)
        exact, same_class = np.ones(2, bool), np.ones((2, 2), bool)
        displacement.add(Comparison(next(STAMPS), np.arange(2), expected, exact, sent, same_class, CAMERA))
    assert "do not fit" in displacement.fault.words
