"""Outputs are refused early and by their own name, and a killed run leaves nothing after the next."""

import errno
import subprocess
import sys
from pathlib import Path

import pytest

from pcd_ros.errors import InputError
from pcd_ros.files import require_writable, write_whole
from pcd_ros.recordings.results import require_folder, staged

HOLDS_A_STAGE = """
import pathlib, sys
from pcd_ros.recordings.results import staged
with staged(pathlib.Path(sys.argv[1])) as folder:
    (folder / "half").touch()
    print(flush=True)
    sys.stdin.read()
"""
WITHOUT_ROOM = """
import pathlib, resource
from pcd_ros.files import write_whole
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
write_whole(pathlib.Path("kept.yaml"), b"new")
"""


def test_a_killed_run_is_swept_up_and_a_running_one_is_not(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDS_A_STAGE, tmp_path], **pipes) as other:
        other.stdout.readline()
        write_whole(tmp_path / "first", b"")
        assert len(list(tmp_path.glob(".*/new/half"))) == 1
        other.kill()
    with staged(tmp_path) as folder:
        (folder / "second").touch()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["first", "second"]


@pytest.mark.parametrize("require", [require_writable, require_folder])
def test_an_output_is_tried_without_leaving_anything(tmp_path, monkeypatch, require):
    monkeypatch.chdir(tmp_path)
    require(Path("new/deep/output"))
    assert not list(tmp_path.iterdir())
    Path("file").touch()
    for typed in ("file/output", "/proc/output", "x" * 300):
        with pytest.raises((InputError, OSError), match=typed) as refusal:
            require(Path(typed))
        assert "unfinished" not in str(refusal.value)


def test_a_folder_is_no_file_and_a_file_no_folder(tmp_path):
    with pytest.raises(InputError, match="is a folder"):
        require_writable(tmp_path)
    with pytest.raises(InputError, match="is a file"):
        require_folder(Path(__file__))


def test_a_write_that_fails_names_the_file_and_keeps_the_old_one(tmp_path):
    (tmp_path / "kept.yaml").write_text("old")
    result = subprocess.run([sys.executable, "-c", WITHOUT_ROOM], cwd=tmp_path, capture_output=True, text=True)
    assert result.stderr.strip().endswith("'kept.yaml'")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_full_disk_names_the_folder_and_other_errors_keep_their_own_names(tmp_path):
    for error, name in ((OSError(errno.ENOSPC, "full"), str(tmp_path / "out")), (OSError(2, "gone", "bag"), "bag")):
        with pytest.raises(OSError, match=error.strerror) as failure, staged(tmp_path / "out"):
            raise error
        assert failure.value.filename == name
    assert not list(tmp_path.iterdir())


def test_a_folder_is_replaced_only_if_all_in_it_is_ours(tmp_path):
    (tmp_path / "images").mkdir()
    (tmp_path / "images" / "1.jpg").touch()
    with pytest.raises(InputError, match="did not write"), staged(tmp_path, ["images"]):
        pass
    with staged(tmp_path, ["images"], ours=lambda path: path.suffix == ".jpg"):
        pass
    assert not list(tmp_path.iterdir())
