"""Files that are whole or absent, and scratch folders that do not outlast a killed run."""

import errno
import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from pcd_ros.errors import InputError

_SCRATCH = ".pcd-unfinished-"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)  # a failed write carries no file's name


@contextmanager
def scratch_folder(parent: Path | None = None, shown_as: Path | None = None) -> Iterator[Path]:
    """A hidden folder in `parent`, or in TMPDIR, for the length of the block. Errors in it name `shown_as`.

    Its process holds a lock on it, which the kernel drops however the process ends. So a scratch folder that can
    be locked was left by a killed run, and is removed here.
    """
    parent = parent or Path(tempfile.gettempdir())
    for left in parent.glob(f"{_SCRATCH}*"):
        with suppress(OSError), _locked(left, fcntl.LOCK_EX | fcntl.LOCK_NB):
            shutil.rmtree(left)
    try:
        with ExitStack() as stack:
            while True:
                folder = Path(tempfile.mkdtemp(prefix=_SCRATCH, dir=parent))
                with suppress(OSError):  # where a file system has no locks, nothing is swept either
                    stack.enter_context(_locked(folder, fcntl.LOCK_EX))
                if folder.exists():  # another run may have swept it before it was locked
                    break
            stack.callback(shutil.rmtree, folder, ignore_errors=True)
            yield folder
    except OSError as error:
        if _SCRATCH in str(error.filename) if error.filename else error.errno in _NO_ROOM:
            raise OSError(error.errno, error.strerror, str(shown_as or parent)) from error
        raise


@contextmanager
def _locked(folder: Path, operation: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, operation)
        yield
    finally:
        os.close(descriptor)


def require_writable(path: Path) -> None:
    """Refuse an output file that could not be written, which is worth knowing before the work is done."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; the output needs a file's name")
    require_room(path.parent, path)


def require_room(folder: Path, shown_as: Path) -> None:
    """Refuse unless a byte can be written in `folder`, or in the nearest folder above it that exists."""
    try:
        existing = next(each for each in (folder, *folder.absolute().parents) if each.exists())
        with scratch_folder(existing) as scratch:
            (scratch / (shown_as.name.strip(".") or "probe")).write_bytes(b"\0")
    except OSError as error:
        raise InputError(f"{shown_as} cannot be written: {error.strerror}") from None


def write_whole(path: Path, content: bytes) -> None:
    """Write so that `path` never holds a part, even after a power loss. Missing folders above it are made."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(path.parent, path) as scratch:
        with (scratch / "partial").open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        (scratch / "partial").replace(path)
