"""A damaged cache costs only the time to detect again."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest
from support.detector import plain_frame

from pcd_ros.sensors.types import Detections
from pcd_ros.tools.replay.detection_cache import FILE_NAME, DetectionCache

FRAME = plain_frame(2, 2)
CAR = Detections(FRAME.stamp, FRAME.frame_id, np.array([[1.0, 2, 3, 4]]), np.array([0.5]), np.array(["vehicle"]))


def is_reused(folder, found=CAR):
    """One run's use of the cache, for one frame."""
    with closing(DetectionCache(folder)) as cache:
        stored = cache.get(b"key", FRAME)
        if stored is None:
            cache.put(b"key", found)
        return stored is not None


@pytest.mark.parametrize("row", [b"[[[1, 2", b"\xff\xfe\xfd", None, b"7", b'[[[1, 2, 3, 4]], [], ["vehicle"]]'])
def test_a_damaged_row_is_detected_again_and_replaced(tmp_path, row):
    is_reused(tmp_path)
    with closing(sqlite3.connect(tmp_path / FILE_NAME, isolation_level=None)) as database:
        database.execute("UPDATE detections SET found = CAST(? AS TEXT)", [row])
    assert [is_reused(tmp_path), is_reused(tmp_path)] == [False, True]


@pytest.mark.parametrize("kept", [10, 200, 4096])
def test_a_damaged_file_is_named_and_later_replaced(tmp_path, capsys, kept):
    is_reused(tmp_path)
    whole = (tmp_path / FILE_NAME).read_bytes()
    (tmp_path / FILE_NAME).write_bytes(whole[:kept].ljust(len(whole), b"\xff"))
    assert [is_reused(tmp_path) for _ in range(3)] == [False, False, True]
    assert capsys.readouterr().err.count(FILE_NAME) == 1


def test_a_folder_that_cannot_be_made_is_done_without(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert not is_reused(tmp_path / "file" / "cache")
    assert "going on without the cache" in capsys.readouterr().err


def test_a_frame_without_detections_is_reused_too(tmp_path):
    nothing = Detections(0.0, "", CAR.box[:0], CAR.confidence[:0], CAR.class_name[:0])
    assert [is_reused(tmp_path, nothing), is_reused(tmp_path)] == [False, True]
