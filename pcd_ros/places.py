"""Where a file of our own goes if its proper place cannot take it: a user may have no home, and a disk may be full."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

IN_MEMORY = Path("/dev/shm")  # has room when the disk has none, and outlasts a process but not a power cut


def user_folder(variable: str, default: str) -> Path:
    """The folder that an environment variable names, or else `default`. Either may start with ~."""
    named = os.path.expanduser(os.environ.get(variable) or default)  # noqa: PTH111 (pathlib raises without a home)
    return Path("/nonexistent" + named[1:] if named.startswith("~") else named).absolute()


def ros_home() -> Path:
    """$ROS_HOME, or ~/.ros."""
    return user_folder("ROS_HOME", "~/.ros")


def places(path: Path, make: bool = False) -> Iterator[Path]:
    """`path`, and then the same path under each spare folder that there is, or that we can `make`."""
    yield path
    for shared in dict.fromkeys([Path(os.environ.get("TMPDIR") or "/var/tmp").resolve(), IN_MEMORY.resolve()]):
        ours = shared / f"pcd_ros-{os.getuid()}"
        with suppress(OSError):
            if make:
                ours.mkdir(mode=stat.S_IRWXU, exist_ok=True)
            found = ours.lstat()
            if found.st_uid == os.getuid() and found.st_mode & ~stat.S_ISGID == stat.S_IFDIR | stat.S_IRWXU:
                yield ours.joinpath(*path.absolute().parts[1:])


def permitted(folder: Path) -> Path:
    """The first of a folder's places in which this user may write, whether or not it has room now."""
    for place in places(folder, make=True):
        existing = next(each for each in (place, *place.absolute().parents) if os.path.exists(each))  # noqa: PTH110
        if existing.is_dir() and os.access(existing, os.W_OK | os.X_OK):
            return place
    return folder


def copies(path: Path) -> list[Path]:
    """The places of a file at which there is one. The last is the latest that `write_somewhere` wrote."""
    return [place for place in places(path) if os.path.isfile(place)]  # noqa: PTH113 (pathlib raises if forbidden)


def write_somewhere(path: Path, write: Callable[[Path], object]) -> Path:
    """The first place at which `write` succeeds. If there is none, this raises the error that `path` itself gave."""
    errors: dict[Path, OSError] = {}
    for place in places(path, make=True):
        try:
            place.parent.mkdir(parents=True, exist_ok=True)
            write(place)
        except OSError as error:
            errors[place] = OSError(error.errno, error.strerror, str(place))
            continue
        for outdated in set(copies(path)) - {place, *errors}:
            outdated.unlink(missing_ok=True)
        return place
    raise errors[path]
