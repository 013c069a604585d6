"""A drive's evidence outlasts its node, in real files that real forks write."""

import os
import signal
import subprocess
import sys
import time

import pytest
from pcd_ros.msg import SafetyEnvelope
from support.feed import healthy_chain
from support.ros import Domain, wait_for

from pcd_ros.envelope.profile import load_profile, pool, profile_of, write_profile
from pcd_ros.errors import InputError
from pcd_ros.nodes.journal import ENTRY_PERIOD, RETRY_PERIOD, SAVE_PERIOD, Journal
from pcd_ros.samples import Samples
from pcd_ros.sensors.types import ImageHealth
from pcd_ros.settings import Settings

ENVELOPE = "/pcd/envelope"


def cars(first, count, detector="ours", quality=0.9):
    camera = ImageHealth(0.0, "camera", 640, 360, 0.5, 0.2, 0.1, repeated=False, detector=detector)
    each = [Samples.of([20.0, 30.0], quality, time=1000.0 + car, track=car) for car in range(first, first + count)]
    return profile_of(Samples.join(each), Settings(), camera)


def objects(profile):
    return sum(condition.objects for conditions in profile.cameras.values() for condition in conditions)


class Drive:
    """Stands in for the node. A car passes at each of the times in `met`."""

    def __init__(self, path, first=0, is_growing=True, detector="ours"):
        self.journal, self.met, self._first, self._detector = Journal(path, Settings(), is_growing), [], first, detector

    def measured(self, since):
        earlier = sum(time < since for time in self.met)
        return cars(self._first + earlier, len(self.met) - earlier, self._detector) if self.met[earlier:] else pool([])

    def meet(self, now):
        """One more car, and all the writing that is due by then."""
        self.met.append(now - 0.01)
        self.journal.note_news()
        for _ in range(3):
            self.journal.keep(self.measured, now)
            for job in (self.journal._entry, self.journal._save):
                if job.is_running:
                    job._fork.outcome(wait=True)
        return " ".join(self.journal.warnings(now))

    def stop(self):
        self.journal.close(self.measured, self.met[-1] + 1)


@pytest.fixture
def path(tmp_path, monkeypatch):
    for name in ("places", "nodes.journal"):
        monkeypatch.setattr(f"pcd_ros.{name}.IN_MEMORY", tmp_path / "memory")
    (tmp_path / "memory").mkdir()
    monkeypatch.setenv("TMPDIR", "/dev/null")
    return tmp_path / "disk" / "own.yaml"


def test_each_crash_keeps_every_object_once_and_the_journal_stays_small(path):
    for life in range(2):
        drive = Drive(path, first=10 * life)
        assert objects(drive.journal.earlier) == 4 * life
        for now in (0, ENTRY_PERIOD, SAVE_PERIOD, SAVE_PERIOD + ENTRY_PERIOD):
            assert not drive.meet(now)
        assert objects(load_profile(path.with_name("own.journal.yaml"))) == 1
    drive.stop()
    assert list(path.parent.glob("own*")) == [path]
    assert objects(load_profile(path)) == 8


def test_drives_that_were_added_meanwhile_stay_and_another_detectors_evidence_is_put_aside(path):
    drive = Drive(path)
    drive.meet(0)
    write_profile(pool([load_profile(path), cars(100, 5)]), path)
    drive.meet(ENTRY_PERIOD)
    drive.stop()
    assert objects(load_profile(path)) == 7
    Drive(path, detector="on trial").meet(0)
    (aside,) = path.parent.glob("own-*.yaml")
    assert (objects(load_profile(path)), objects(load_profile(aside))) == (1, 7)


def test_a_disk_that_takes_nothing_is_told_and_loses_nothing(path):
    path.parent.touch()
    assert "a power cut would lose" in Drive(path).meet(0)
    respawned = Drive(path, first=1)
    assert objects(respawned.journal.earlier) == 1
    respawned.meet(0)
    path.parent.unlink()
    assert not respawned.meet(RETRY_PERIOD)
    assert objects(load_profile(path)) == 3
    assert not list((path.parents[1] / "memory").rglob("*.yaml"))


def test_a_damaged_journal_is_only_a_warning_but_the_users_file_is_refused_and_left(path):
    Drive(path).meet(0)
    path.with_name("own.journal.yaml").write_bytes(b"\0" * 100)
    assert "own.journal.yaml" in Drive(path, first=1).meet(0)
    assert objects(load_profile(path)) == 2
    path.write_text("base_frame: base_link")
    with pytest.raises(InputError, match="is not a profile"):
        Drive(path)
    assert path.read_text() == "base_frame: base_link"


def test_the_oldest_drives_make_room(path, monkeypatch):
    monkeypatch.setattr("pcd_ros.nodes.journal.DRIVES_ROOM", 250_000)
    path.parent.mkdir()
    for age, name in enumerate(["drive-3.yaml", "drive-2.yaml", "drive-1.yaml", "mine.yaml"], 1):
        path.with_name(name).write_bytes(os.urandom(100_000))
        os.utime(path.with_name(name), (0, time.time() - age))
    drive = Drive(path.with_name("drive-4.yaml"), is_growing=False)
    drive.meet(0)
    drive.stop()
    assert sorted(each.stem for each in path.parent.glob("*.yaml")) == ["drive-2", "drive-3", "drive-4", "mine"]


@pytest.mark.parametrize("crashed", [False, True])
def test_a_failure_outlasts_each_stop_until_new_objects_show_that_it_is_over(path, crashed):
    def drive(day, first, count, quality=0.9):
        """The objects of earlier drives that count at its start."""
        journal = Journal(path.with_name(f"drive-{day}.yaml"), settings, is_growing=False)
        journal.take_up_failure(path.with_name(f"drive-{day - 1}.yaml"))
        assert ("ended with a failure" in " ".join(journal.warnings(0))) == bool(objects(journal.earlier))
        journal.note_news()
        journal.close(lambda _: cars(first, count, quality=quality), 0)
        if crashed:
            path.with_name(f"drive-{day}.yaml").rename(path.with_name(f"drive-{day}.journal.yaml"))
        return objects(journal.earlier)

    path.parent.mkdir()
    write_profile(cars(0, 100), path)
    settings = Settings(envelope={"profile": str(path)})
    assert [drive(1, 100, 6), drive(2, 200, 8, quality=0.0)] == [0, 0]
    assert [drive(3, 300, 1), drive(4, 400, 40), drive(5, 500, 1)] == [8, 9, 0]


def test_a_stop_signal_in_the_middle_of_a_fork_is_not_lost():
    script = """if True:
        import os, signal
        from pcd_ros.nodes.fork import Fork
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it as ignored
        os.register_at_fork(after_in_parent=lambda: signal.raise_signal(signal.SIGINT))
        Fork(str)"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=False).returncode == -signal.SIGINT


def test_the_next_morning_begins_with_the_failure_that_the_profile_does_not_know(tmp_path):
    write_profile(cars(0, 100, detector="test"), tmp_path / "fleet.yaml")
    given = {"envelope__profile": tmp_path / "fleet.yaml", "required_classes": "[vehicle]"}
    with Domain(tmp_path) as domain, healthy_chain(domain) as quality:
        quality[0] = None
        domain.listen(ENVELOPE, SafetyEnvelope)
        node = domain.node_process("envelope_node", **given)
        domain.next(ENVELOPE, lambda e: e.assured_range > 20)
        quality[0] = 0.0
        domain.next(ENVELOPE, lambda e: "misses objects" in e.reason and not e.assured_range)
        quality[0] = None
        node.send_signal(signal.SIGINT)
        assert node.wait(60) == 0
        for memory in tmp_path.glob("ros/pcd_ros/pcd/memory-*.json"):
            os.utime(memory, (0, time.time() - 36_000))

        began = time.time()
        domain.node_process("envelope_node", **given)
        _, envelope = domain.next(ENVELOPE, lambda e: e.header.stamp.sec > began and "vehicle" in e.reason)
        assert envelope.assured_range == 0 and "misses objects" in envelope.reason


def test_a_respawn_goes_on_with_the_drive_and_a_stop_leaves_it_as_a_profile_to_grow(tmp_path):
    def first_count():
        def is_running(envelope):
            is_new = envelope.header.stamp.sec + envelope.header.stamp.nanosec / 1e9 > began
            return is_new and envelope.status != SafetyEnvelope.FAULT and not envelope.reason.startswith("waiting")

        began = time.time()
        first, _ = domain.next(ENVELOPE, is_running)
        _, envelope = domain.next(ENVELOPE, is_running, after=first + 1)  # the first fit takes a few ticks
        return envelope.estimates[0].objects

    def on_disk():
        return objects(pool(map(load_profile, tmp_path.glob("ros/pcd_ros/pcd/drives/*.yaml"))))

    def stop(node):
        node.send_signal(signal.SIGINT)
        assert node.wait(60) == 0

    with Domain(tmp_path) as domain, healthy_chain(domain) as quality:
        domain.listen(ENVELOPE, SafetyEnvelope)
        node = domain.node_process("envelope_node")
        wait_for(lambda: on_disk() > 10, "the journal")
        quality[0] = None
        node.kill()
        node.wait()
        kept = on_disk()
        node = domain.node_process("envelope_node")
        assert first_count() == kept
        stop(node)
        (drive,) = tmp_path.glob("ros/pcd_ros/pcd/drives/*.yaml")

        node = domain.node_process("envelope_node")
        assert first_count() == 0
        stop(node)

        node = domain.node_process("envelope_node", envelope__growing_profile=drive)
        assert first_count() == kept
        quality[0] = 0.9
        domain.next(ENVELOPE, lambda e: e.estimates[0].objects > kept)
        stop(node)
        assert objects(load_profile(drive)) > kept
