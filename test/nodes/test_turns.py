"""Six cameras at one detector."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from pcd_ros.nodes.turns import Turns

CAMERAS = ["left", "front", "right", "rear", "rear_left", "rear_right"]


@pytest.mark.parametrize("leader", ["front", "rear"])
def test_a_slow_detector_gives_the_leader_half_its_turns_and_the_others_equal_shares_of_newest_frames(leader):
    turns, order, taken = Turns(), random.Random(0), []
    turns.lead(leader)
    for frame in range(100):
        for camera in order.sample(CAMERAS, 6):
            turns.put(camera, (camera, frame))
        taken.append(turns.take())
    assert [frame for _, frame in taken] == list(range(100))
    assert Counter(camera for camera, _ in taken) == dict.fromkeys(CAMERAS, 10) | {leader: 50}
    assert sum(turns.passed_over.values()) == 600 - 100 - 5


def test_a_quick_detector_takes_every_frame_and_the_leaders_first():
    turns = Turns()
    turns.lead("front")
    for _ in range(3):
        for camera in CAMERAS:
            turns.put(camera, camera)
        assert [turns.take() for _ in CAMERAS] == ["front", "left", *CAMERAS[2:]]


def test_no_frame_is_left_waiting_whenever_it_arrives_and_closing_ends_the_worker():
    turns = Turns()
    with ThreadPoolExecutor(1) as worker:
        for frame in range(1, 300):
            taken = worker.submit(turns.take)
            turns.put("front", frame)
            assert taken.result(30) == frame
        last = worker.submit(turns.take)
        turns.close()
        assert last.result(30) is None
