"""The storage files of a bag: finding them, and unpacking those that were compressed whole."""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import zstandard
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from pcd_ros.errors import InputError
from pcd_ros.files import scratch_folder

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_STORAGE_NAME = re.compile(r"(?P<recording>[^.].*?)(_(?P<split>\d+))?\.(mcap|db3|bag)(\.zstd?)?")
_METADATA = "metadata.yaml"
# Most of the metadata, and not needed. Parsing it takes longer than reading a short bag.
_TOPIC_LIST = re.compile(r"^  topics_with_message_count:\n(?:  [ -] .*\n)*", re.MULTILINE)


def storage_files(path: Path, warn: Callable[[str], None]) -> list[Path]:
    """The files of the bag at `path`, in the order they were recorded.

    The files describe themselves, and metadata.yaml is written last or never, so it only says which belong.
    """
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if path.is_file() and path.name != _METADATA:
        return [path]
    folder = path if path.is_dir() else path.parent
    found = {file.name: match for file in folder.iterdir() if (match := _STORAGE_NAME.fullmatch(file.name))}
    # A recorder that stopped while compressing leaves a file and the start of its compressed copy.
    found = {name: match for name, match in found.items() if Path(name).stem not in found}
    if not found:
        raise InputError(f"{folder} is not a bag: it has no .mcap, .db3 or .bag file")
    ros2 = {name: match for name, match in found.items() if not name.endswith(".bag")}
    found = ros2 or found  # a ROS 1 bag has no metadata, and beside a ROS 2 bag it is what that was converted from
    listed = [match for name in (_listed(folder, warn) if ros2 else ()) if (match := _STORAGE_NAME.fullmatch(name))]
    present = {match.group("recording", "split") for match in found.values()}
    recordings = {match["recording"] for match in found.values()}
    if named := recordings & {match["recording"] for match in listed}:
        recordings = named
        for match in listed:
            if match.group("recording", "split") not in present:
                warn(f"{match.string} is missing; the other files are used")
    elif len(recordings) > 1:
        raise InputError(f"{folder} holds several recordings ({', '.join(sorted(recordings))}); name one file")
    names = [name for name, match in found.items() if match["recording"] in recordings]
    return [folder / name for name in sorted(names, key=lambda name: (int(found[name]["split"] or 0), name))]


def _listed(folder: Path, warn: Callable[[str], None]) -> list[str]:
    try:
        metadata = YAML(typ="safe").load(_TOPIC_LIST.sub("", (folder / _METADATA).read_text(encoding="utf-8")))
        return [Path(name).name for name in metadata["rosbag2_bagfile_information"]["relative_file_paths"]]
    except (OSError, YAMLError, ValueError, KeyError, TypeError):
        warn(f"{_METADATA} is missing or incomplete; the storage files are read without it")
        return []


def starts_with(path: Path, magic: bytes) -> bool:
    """Whether a file begins with `magic`."""
    with path.open("rb") as stream:
        return stream.read(len(magic)) == magic


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """`path` itself, or for a zstd file a temporary copy of as much as can be unpacked."""
    if not starts_with(path, ZSTD_MAGIC):
        yield path
        return
    with scratch_folder() as folder:
        copy = folder / path.stem
        # Damage leaves the copy cut short, which its reader reports.
        with path.open("rb") as packed, copy.open("wb") as plain, suppress(zstandard.ZstdError):
            shutil.copyfileobj(zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True), plain)
        yield copy
