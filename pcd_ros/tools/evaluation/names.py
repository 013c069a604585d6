"""Short names for the files that are compared."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

_SUFFIXES = (".json", ".coco", ".csv", ".tsv", ".txt", ".onnx")


def short_name(path: Path) -> str:
    """A file's name without the suffixes that only say what kind it is."""
    name = _absolute(path).name
    for suffix in _SUFFIXES:
        if name.lower().endswith(suffix) and len(name) > len(suffix):
            name = name[: -len(suffix)]
    return _readable(name)


def folder_names(paths: Sequence[Path]) -> list[str]:
    """Each path's folder, without what all have in common."""
    folders = [_absolute(path).parent for path in paths]
    return [_readable("/".join(folder.relative_to(os.path.commonpath(folders)).parts)) for folder in folders]


def distinct_names(paths: Sequence[Path]) -> list[str]:
    """The files' short names; where those repeat, their folders'; and numbered where even that is not enough."""
    names = [short_name(path) for path in paths]
    if len(set(names)) < len(names):
        folders, alike = folder_names(paths), len(set(names)) == 1
        pairs = zip(folders, names, strict=True)
        names = [folder if alike and folder else f"{folder}/{name}".lstrip("/") for folder, name in pairs]
    return numbered(names)


def numbered(names: Sequence[str]) -> list[str]:
    """Names with a number after each repeat."""
    seen: Counter[str] = Counter()
    result = []
    for name in names:
        seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))  # not resolved: a link's name is the one that the user chose


def _readable(name: str) -> str:
    return os.fsencode(name).decode("utf-8", "replace")
