"""Which copy of a file stays when its proper place is full, and when it has room again."""

import pytest

from pcd_ros.places import copies, write_somewhere


@pytest.fixture
def path(tmp_path, monkeypatch):
    """Of a file whose latest copy is in a spare folder."""
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr("pcd_ros.places.IN_MEMORY", tmp_path)
    path, full = tmp_path / "file", tmp_path / "full"
    path.write_text("old")
    full.symlink_to("/dev/full")
    write_somewhere(path, lambda place: (full if place == path else place).write_text("spare"))
    return path


def test_the_last_copy_is_the_latest(path):
    assert [copy.read_text() for copy in copies(path)] == ["old", "spare"]
    assert write_somewhere(path, lambda place: place.write_text("new")) == path
    assert [copy.read_text() for copy in copies(path)] == ["new"]


def test_a_file_that_somebody_removes_at_once_is_no_error_and_leaves_no_outdated_copy(path):
    def write_and_lose(place):
        place.write_text("new")
        place.unlink()

    assert write_somewhere(path, write_and_lose) == path
    assert copies(path) == []
