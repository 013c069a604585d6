"""What kind each input is, and the runs that sample tables hold."""

from __future__ import annotations

import glob
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pcd_ros.errors import InputError
from pcd_ros.recordings.table_file import columns_in
from pcd_ros.recordings.tables import read_samples
from pcd_ros.tools.evaluation.names import distinct_names, folder_names, short_name
from pcd_ros.tools.evaluation.types import Run
from pcd_ros.tools.replay.finished import km_of
from pcd_ros.tools.replay.folder import read_summary

REPLAY_SAMPLES = "samples.csv"
LABELS = ".labels.csv"  # after a bag's name, as `pcd simulate` and `pcd import` write it
_BAG_FILES = (".mcap", ".db3", ".bag", ".zstd")


@dataclass
class Inputs:
    """The command's inputs by kind, each kind in the order given."""

    tables: list[Path] = field(default_factory=list)  # sample tables and replay folders
    image_labels: list[Path] = field(default_factory=list)
    bags: dict[Path, list[Path]] = field(default_factory=dict)  # with their label tables


def sort_inputs(paths: Sequence[Path], label_tables: Sequence[Path], aliases: Mapping[str, str]) -> Inputs:
    """A bag's label tables may be among `paths`, in `label_tables`, or beside it under its name."""
    inputs, loose = Inputs(), list(label_tables)
    for path in paths:
        if (path / REPLAY_SAMPLES).exists():
            inputs.tables.append(path)
        elif _is_bag(path):
            inputs.bags[path] = []
        elif path.is_dir():
            raise InputError(f"{path} is no bag, and has no {REPLAY_SAMPLES} as a replay's folder does")
        elif path.suffix.lower() == ".json":
            inputs.image_labels.append(path)
        else:
            columns = columns_in(path, ("distance", "quality", "iou", "confidence", "image", "time", "x1"), aliases)
            is_scored = columns & {"quality", "iou"} or not ("image" in columns or {"time", "x1"} <= columns)
            (inputs.tables if is_scored else inputs.image_labels if "image" in columns else loose).append(path)
    _give_labels(inputs.bags, loose)
    return inputs


def _is_bag(path: Path) -> bool:
    return any(each.suffix.lower() in _BAG_FILES for each in (path, *path.glob("*")))


def _give_labels(bags: dict[Path, list[Path]], tables: list[Path]) -> None:
    for place, table in enumerate(tables):
        named = [bag for bag in bags if table.resolve() in map(Path.resolve, _beside(bag))]
        if not bags:
            raise InputError(f"{table} has boxes but no quality, like a label table; name its bag too")
        if not named and len(bags) not in (1, len(tables)):
            raise InputError(f"which bag is {table} for? Name it BAG{LABELS}, or give one table for each bag in order")
        bags[named[0] if named else list(bags)[place % len(bags)]].append(table)
    for bag, own in bags.items():
        own += [] if own else _beside(bag)
        if not own and bag.exists():
            raise InputError(
                f"{bag} is a bag with no {bag.absolute().name}{LABELS} beside it; name its label table with --labels, "
                "or evaluate the folder that `pcd replay` makes of it"
            )


def _beside(bag: Path) -> list[Path]:
    """BAG.labels.csv, or for several cameras BAG.CAMERA.labels.csv."""
    bag = bag.absolute()
    name = glob.escape(bag.name if bag.is_dir() else bag.stem)
    return sorted(bag.parent.glob(name + LABELS)) or sorted(bag.parent.glob(f"{name}.*{LABELS}"))


def table_runs(paths: Sequence[Path]) -> Iterator[Run]:
    """A run for each sample table or replay folder. Files laid out as MODEL/CONDITION are named so."""
    models, conditions = folder_names(paths), [short_name(path) for path in paths]
    is_grid = all(models) and 1 < len(set(conditions)) < len(paths) == len(set(zip(models, conditions, strict=True)))
    if not is_grid:
        models, conditions = [""] * len(paths), distinct_names(paths)
    for path, model, condition in zip(paths, models, conditions, strict=True):
        table = path / REPLAY_SAMPLES if path.is_dir() else path
        samples = read_samples(table)
        if not len(samples):
            raise InputError(f"{table} has no samples")
        # A bag's misses are all there. Somebody's table without any has probably lost them.
        summary = read_summary(path) or {}
        complete = not samples.quality.all() or bool(summary.get("topics"))
        yield Run(model, condition, samples, complete=complete, km=km_of(summary))
