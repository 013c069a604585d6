"""The folder of converted models and TensorRT engines."""

import fcntl
from collections.abc import Callable
from pathlib import Path

from pcd_ros.files import write_whole
from pcd_ros.places import copies, permitted, user_folder


def cache_folder() -> Path:
    """$PCD_CACHE, or else pcd_ros in the user's cache."""
    return user_folder("PCD_CACHE", str(user_folder("XDG_CACHE_HOME", "~/.cache") / "pcd_ros"))


def cached(name: str, make: Callable[[], bytes], anew: bool = False) -> Path:
    """The cache's file `name`. Of several processes that lack it one calls `make`, and the others wait.

    A user who may not write to the cache reads what is there, and keeps the rest in a spare folder.
    """
    if not anew and (found := copies(cache_folder() / name)):
        return found[-1]
    path = permitted(cache_folder()) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with (path.parent / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if anew or not path.exists():
            write_whole(path, make())
    return path
