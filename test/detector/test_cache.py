import os
import subprocess
import sys

import onnx
import pytest
from support.detector import detr_model

from pcd_ros.detector.cache import cached
from pcd_ros.detector.stage import DetectorStage
from pcd_ros.settings import Settings

MAKE_SLOWLY = """
import time
from pcd_ros.detector.cache import cached
def make():
    print("made")
    time.sleep(0.5)
    return b"x" * 100_000
print(cached("model", make).stat().st_size)
"""


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PCD_CACHE", str(tmp_path / "cache"))


def test_of_several_processes_one_makes_the_file_and_all_get_it_whole():
    processes = [
        subprocess.Popen([sys.executable, "-c", MAKE_SLOWLY], stdout=subprocess.PIPE, text=True) for _ in "abc"
    ]
    words = [word for process in processes for word in process.communicate()[0].split()]
    assert sorted(words) == ["100000"] * 3 + ["made"]


def test_a_failed_write_leaves_nothing_behind(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", full_disk)
        cached("model", lambda: b"half")
    assert [path.name for path in (tmp_path / "cache").iterdir()] == [".lock"]
    assert cached("model", lambda: b"whole").read_bytes() == b"whole"


def test_a_killed_conversion_leaves_nothing_after_the_next(tmp_path):
    killed = "import os; from pcd_ros.detector.cache import cached; os.fsync = lambda _: os.kill(os.getpid(), 9); "
    assert subprocess.run([sys.executable, "-c", killed + "cached('model', lambda: b'half')"]).returncode == -9
    assert cached("model", lambda: b"whole").read_bytes() == b"whole"
    assert sorted(path.name for path in (tmp_path / "cache").iterdir()) == [".lock", "model"]


def test_a_user_with_no_home_keeps_the_file_in_a_private_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PCD_CACHE", "/dev/null/cache")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr("pcd_ros.places.IN_MEMORY", tmp_path / "memory")
    (tmp_path / "memory").mkdir()
    path = cached("model", lambda: b"first")
    assert tmp_path in path.parents
    assert cached("model", lambda: b"second").read_bytes() == b"first"
    (tmp_path / f"pcd_ros-{os.getuid()}").chmod(0o777)  # anybody could now have put the file there
    assert cached("model", lambda: b"second").read_bytes() == b"second"


def test_a_damaged_default_model_is_made_again(tmp_path, monkeypatch):
    small = onnx.load(detr_model(tmp_path / "small.onnx", [({3: 0.9}, (0.5, 0.5, 0.2, 0.2))]))
    monkeypatch.setattr("pcd_ros.detector.default_model._convert", lambda precision: small)
    first = DetectorStage(Settings(detector={"provider": "cpu"}))
    first.path.write_bytes(first.path.read_bytes()[:100])
    assert DetectorStage(Settings(detector={"provider": "cpu"})).identity == first.identity
