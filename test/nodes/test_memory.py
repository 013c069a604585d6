"""What a respawned envelope node learns from the one before it, also on a full disk."""

import os
import resource
import signal
from contextlib import contextmanager

import pytest
from support.ros import wait_for

from pcd_ros.nodes.memory import MAX_AGE, Memory
from pcd_ros.settings import Settings


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "new" / "memory.json"
    Memory(path, Settings()).keep({"regime": 1})
    wait_for(lambda: "regime" in path.read_text())
    return path


@contextmanager
def full_disk():
    before, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        signal.signal(signal.SIGXFSZ, handler)


def test_only_a_respawn_with_the_same_settings_recalls(path):
    for _ in range(2):
        memory = Memory(path, Settings())
        assert (memory.recalled, memory.lost, memory.problem) == ({"regime": 1}, False, "")
    assert Memory(path, Settings(base_frame="other")).recalled == {}


def test_a_failed_write_is_told_and_every_successor_knows_of_the_loss_until_the_next_drive(path):
    memory = Memory(path, Settings())
    with full_disk():
        memory.keep({"regime": 2})
        wait_for(lambda: memory.problem and not path.stat().st_size)
    assert str(path) in memory.problem
    for _ in range(2):
        successor = Memory(path, Settings())
        assert (successor.recalled, successor.lost, successor.problem) == ({}, True, "")
    os.utime(path, (0, path.stat().st_mtime - MAX_AGE))
    assert not Memory(path, Settings()).lost


def test_a_node_that_cannot_write_does_not_trust_that_it_is_the_first(tmp_path):
    with full_disk():
        memory = Memory(tmp_path / "memory.json", Settings())
    assert memory.lost
