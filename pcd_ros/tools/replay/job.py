"""One input to replay, and how to recognise its finished result."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from pcd_ros.settings import Settings
from pcd_ros.settings.group import Group

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")


@dataclass(frozen=True)
class Job:
    """A bag or a sample table, and what to do with it."""

    path: Path
    out: Path
    settings: Settings
    labels: tuple[Path, ...] = ()  # label tables
    start: float | None = None  # s from the recording's beginning
    end: float | None = None
    cache: Path | None = None  # a folder of detections that replays share; else they are kept in `out`
    cores: int = 0  # for the detector; 0 is all

    @property
    def is_table(self) -> bool:
        """Whether the input is a sample table."""
        return self.path.suffix.lower() in TABLE_SUFFIXES and not self.path.is_dir()

    def anywhere(self) -> Job:
        """The same job for a worker with another working directory."""

        def pinned(group: Group, name: str) -> Group:
            path = getattr(group, name)
            return group.model_copy(update={name: str(Path(path).absolute())}) if path else group

        detector, envelope = pinned(self.settings.detector, "model"), pinned(self.settings.envelope, "profile")
        return replace(
            self,
            path=self.path.absolute(),
            out=self.out.absolute(),
            settings=self.settings.model_copy(update={"detector": detector, "envelope": envelope}),
            labels=tuple(table.absolute() for table in self.labels),
            cache=self.cache.absolute() if self.cache else None,
        )

    def fingerprint(self) -> str:
        """Changes with anything that could change the result. Files count by name, size and time of change."""
        named: tuple[Path | str, ...] = (
            self.path,
            *self.labels,
            self.settings.detector.model,
            self.settings.envelope.profile,
        )
        roots = [Path(name).resolve() for name in named if name]
        files = [file for root in roots for file in (root, *sorted(root.glob("*"))) if file.is_file()]
        state = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        text = json.dumps([code_hash(), self.settings.sha256(), self.start, self.end, state])
        return hashlib.sha256(text.encode()).hexdigest()


@cache
def code_hash() -> str:
    """SHA-256 of the stages' source, which names a build exactly, released or not."""
    package = Path(__file__).parents[2]
    files = sorted(file for kind in ("py", "yaml") for file in package.rglob(f"*.{kind}"))
    ours = (file for file in files if file.parent.name != "msg" and file != package / "__init__.py")  # not rosidl's
    return hashlib.sha256(b"".join(file.read_bytes() for file in ours)).hexdigest()
