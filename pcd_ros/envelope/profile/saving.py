"""Saving a profile where there may be one already, so that no drive is lost."""

from __future__ import annotations

import fcntl
import itertools
import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from pcd_ros.envelope.profile.file import FORMAT, load_profile, write_profile
from pcd_ros.envelope.profile.stored import Profile
from pcd_ros.errors import InputError
from pcd_ros.files import require_writable, write_whole
from pcd_ros.metric.calibrated import FEW_OBJECTS

_held: ContextVar[tuple[Path, ...]] = ContextVar("locked folders", default=())


def save_profile(profile: Profile, path: Path | str) -> None:
    """Write a profile for a vehicle to start from. Only another profile is replaced, and never by a useless one.

    One with drives that the new one lacks is kept beside it.
    """
    path = Path(path)
    if not any(each.objects >= FEW_OBJECTS for _, each in profile.classes()):
        raise InputError(f"no profile saved to {path}: no class has {FEW_OBJECTS} objects yet")
    with alone_at(path):
        if path.exists() and path.stat().st_size and not _drives_at(path) <= profile.drives.keys():
            names = (path.with_name(f"{path.name}.replaced-{number}") for number in itertools.count(1))
            kept = next(each for each in names if not each.exists())
            write_whole(kept, path.read_bytes())
            print(f"warning: {path} had drives that the new profile lacks; it is kept as {kept}", file=sys.stderr)
        write_profile(profile, path)


@contextmanager
def alone_at(path: Path) -> Iterator[None]:
    """Wait until nobody else saves a profile in this path's folder, and keep them waiting. It may be nested."""
    require_replaceable(path)
    if (folder := path.resolve().parent) in _held.get():
        yield
        return
    folder.mkdir(parents=True, exist_ok=True)
    descriptor, before = os.open(folder, os.O_RDONLY), _held.set((*_held.get(), folder))
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        _held.reset(before)
        os.close(descriptor)


def _drives_at(path: Path) -> set[float]:
    """Of a damaged file they are unknown, so no profile has them."""
    try:
        return set(load_profile(path).drives)
    except InputError:
        return {math.nan}


def require_replaceable(path: Path) -> None:
    """Refuse a path that cannot be written, or at which there is something other than a profile."""
    require_writable(path)
    if path.exists() and path.stat().st_size:
        with path.open("rb") as stream:
            if f"format: {FORMAT}".encode() not in stream.read(4096):
                raise InputError(f"{path} exists and is not a profile; move it, or choose another name")
