"""What an envelope node learns from the one before it, also after a long hang and on a full disk."""

import os
import resource
import signal
from contextlib import contextmanager

import pytest

from pcd_ros.environment import RUN
from pcd_ros.nodes.memory import LAST_DRIVE, MAX_AGE, ORDERS, Memory
from pcd_ros.settings import Settings

KEPT = {"regime": 1, ORDERS: "relaxed"}


@pytest.fixture
def path(tmp_path, monkeypatch):
    """Of the memory that a node has left without being stopped."""
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr("pcd_ros.places.IN_MEMORY", tmp_path)
    path = tmp_path / "new" / "memory.json"
    keep_and_die(Memory(path, Settings()), KEPT)
    return path


def keep_and_die(memory, kept):
    """A node's writer ends with it. One that lived on would remove or empty the files of the next."""
    memory.keep(kept)
    memory._writer.shutdown()


def let_time_pass(path):
    os.utime(path, (0, path.stat().st_mtime - MAX_AGE - 1))


@contextmanager
def no_room_anywhere():
    before, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        signal.signal(signal.SIGXFSZ, handler)


def test_a_respawn_with_the_same_settings_recalls_however_long_the_node_has_hung(path):
    for _ in range(2):
        let_time_pass(path)
        memory = Memory(path, Settings())
        assert (memory.recalled, memory.lost, memory.problem) == (KEPT, False, "")
    assert Memory(path, Settings(base_frame="other")).recalled == {}


def test_a_deliberate_start_forgets_orders_at_once_and_ranges_after_a_minute(path):
    Memory(path, Settings()).close(KEPT)
    memory = Memory(path, Settings())
    assert memory.recalled == {"regime": 1}
    memory.close(KEPT)
    let_time_pass(path)
    assert Memory(path, Settings()).recalled == {}


def test_the_last_drive_is_known_however_long_ago_but_only_to_the_same_settings(path):
    Memory(path, Settings()).close({LAST_DRIVE: "monday.yaml"})
    let_time_pass(path)
    kept = path.read_bytes()
    assert Memory(path, Settings()).last_drive.name == "monday.yaml"
    path.write_bytes(kept)
    assert Memory(path, Settings(base_frame="other")).last_drive is None


def test_under_a_launcher_orders_last_for_one_run_however_its_nodes_end(path, monkeypatch):
    monkeypatch.setenv(RUN, "first")
    Memory(path, Settings()).close(KEPT)
    assert Memory(path, Settings()).recalled == KEPT
    monkeypatch.setenv(RUN, "second")
    assert Memory(path, Settings()).recalled == {"regime": 1}


def test_the_morning_after_a_power_cut_is_a_new_drive(path, monkeypatch):
    (path.parent / "boot_id").write_text("another")
    monkeypatch.setattr("pcd_ros.nodes.memory.BOOT", path.parent / "boot_id")
    let_time_pass(path)
    assert Memory(path, Settings()).recalled == {}


def test_a_folder_that_takes_nothing_loses_nothing(path):
    memory = Memory(path, Settings())
    path.with_suffix(".unfinished").symlink_to("/dev/full")
    memory.close({"regime": 2})
    successor = Memory(path, Settings())
    assert (successor.recalled, successor.lost, successor.problem) == ({"regime": 2}, False, "")


def test_a_failed_write_is_told_and_every_successor_knows_of_the_loss_until_the_next_drive(path):
    memory = Memory(path, Settings())
    with no_room_anywhere():
        keep_and_die(memory, {"regime": 2})
    assert str(path) in memory.problem
    assert not path.stat().st_size
    for _ in range(2):
        successor = Memory(path, Settings())
        assert (successor.recalled, successor.lost, successor.problem) == ({}, True, "")
    successor.close({})
    let_time_pass(path)
    assert not Memory(path, Settings()).lost


def test_a_node_that_cannot_write_does_not_trust_that_it_is_the_first(path):
    with no_room_anywhere():
        assert Memory(path.with_name("first.json"), Settings()).lost
