"""A convention that puts boxes beside their objects is named, and a detector that is merely poor is not accused."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pcd_ros.scoring.camera.conventions import BoxConventions

SIZE = WIDTH, HEIGHT = 1280, 720


def watch(conventions, send, seed=0, frames=15, objects=3):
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
        conventions.add(np.arange(objects), np.hstack([centre - size / 2, centre + size / 2]), found, SIZE)
    return conventions.mistake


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
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_named_until_the_boxes_line_up(send, words):
    conventions = BoxConventions()
    assert words in watch(conventions, send)
    assert words in watch(conventions, send, objects=0)
    assert not watch(conventions, lambda *box: box, frames=20)


@settings(max_examples=20)
@given(seed=st.integers(0, 1 << 30), scatter=st.sampled_from([0, 10, 30, 300]))
def test_boxes_that_are_only_scattered_are_no_mistake(seed, scatter):
    random = np.random.default_rng(seed)

    def scattered(x, y, w, h):
        return x + random.normal(0, scatter, len(x)), y + random.normal(0, scatter / 3, len(y)), w, h

    assert not watch(BoxConventions(), scattered, seed, frames=40)


def test_one_object_proves_nothing():
    assert not watch(BoxConventions(), lambda x, y, w, h: (WIDTH - x, y, w, h), frames=40, objects=1)
