"""Label tables: the true objects of each image, with their boxes and distances."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.recordings import tables
from pcd_ros.recordings.table_file import Table, read_table
from pcd_ros.settings import Settings

IGNORE = "ignore"  # a region with unlabelled objects
OTHER = "other"  # an object of no class that we score, such as a tram
MOST_OCCLUDED = 1  # partly; an object that is mostly hidden says nothing of the detector's range
MISSPELT_LIKENESS = 0.8  # a letter or two of a class's name
_CYCLISTS = ("bicyclist", "motorcyclist")


@dataclass(frozen=True)
class Labels:
    """N labels as columns."""

    time: np.ndarray  # (N,) float64, s, the image's stamp
    track: np.ndarray  # (N,) int64; -1 for none
    class_name: np.ndarray  # (N,) str, a key of the `classes` setting, `ignore` or `other`
    distance: np.ndarray  # (N,) float64, m; NaN for none
    box: np.ndarray  # (N, 4) float64, x1, y1, x2, y2 in source pixels
    occluded: np.ndarray  # (N,) int64: 0 clear, 1 partly, 2 mostly, 3 unknown
    truncated: np.ndarray  # (N,) 0 for an object wholly inside the image
    camera: np.ndarray = field(default_factory=lambda: np.array(""))  # (N,) str, as a sample's; empty for any camera

    def __post_init__(self) -> None:
        object.__setattr__(self, "camera", np.broadcast_to(self.camera, len(self)))

    @property
    def scorable(self) -> np.ndarray:
        """(N,) bool: the labels that give a sample."""
        visible = (self.occluded <= MOST_OCCLUDED) & (self.truncated == 0)
        return visible & (self.class_name != IGNORE) & (self.class_name != OTHER)

    @classmethod
    def join(cls, parts: Sequence[Labels]) -> Labels:
        """The rows of all parts, in order."""
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: np.ndarray | slice) -> Labels:
        return Labels(*(getattr(self, field.name)[rows] for field in fields(self)))


def read_labels(path: str | Path, settings: Settings | None = None) -> Labels:
    """A label table, in the file's order. A class that the settings do not know becomes `other`."""
    numbers = ("time", "distance", *tables.CORNERS, "occluded", "truncated")
    table = read_table(path, numbers, ("track", "class", "camera"), tables.ALIASES)
    table.require("time", "class", "distance", *tables.CORNERS)
    if not len(table):
        raise InputError(f"{path} has no labels: there is no row under its header")
    known = settings or Settings()
    names, code = np.unique(tables.classes_of(table), return_inverse=True)
    class_name = np.array([label_class(name, known) for name in names], str)[code]
    # Passing as `other`, a misspelt label would vanish from the score, and with it perhaps a miss.
    misspelt = np.array([_resembles_a_class(name, known) for name in names], bool)[code] & (class_name == OTHER)
    table.refuse(misspelt, f"class is nearly, but not, one of {', '.join(known.classes)}; mend it, or write {OTHER}")
    labels = labels_of(table, tables.times_of(table, "time"), class_name, tables.boxes_of(table))
    table.refuse(labels.scorable & np.isnan(labels.distance), "distance has no value")
    return labels


def labels_of(table: Table, time: np.ndarray, class_name: np.ndarray, box: np.ndarray) -> Labels:
    """The labels in a table whose times, classes and boxes have been read."""
    table.refuse(
        (box[:, 2] < box[:, 0]) | (box[:, 3] < box[:, 1]),
        "the box ends before it starts; x2, y2 is a corner, not a size",
    )
    return Labels(
        time=time,
        track=tables.tracks_of(table) if "track" in table else np.full(len(table), tables.NO_TRACK),
        class_name=class_name,
        distance=tables.distances_of(table, np.nan),
        box=box,
        occluded=np.ceil(table.within("occluded", -1, 3, empty_is=0)).astype(np.int64),
        truncated=np.ceil(table.within("truncated", -1, 2, empty_is=0)).astype(np.int64),
        camera=tables.cameras_of(table),
    )


def _resembles_a_class(name: str, settings: Settings) -> bool:
    key, classes = tables.name_key(name), [tables.name_key(each) for each in settings.classes]
    return any(each in key for each in classes) or bool(get_close_matches(key, classes, cutoff=MISSPELT_LIKENESS))


def label_class(name: str, settings: Settings) -> str:
    """The class that a label's name counts as."""
    key = tables.name_key(name)
    key = "cyclist" if key in _CYCLISTS else key
    return settings.class_of(name) or settings.class_of(key) or (IGNORE if key in (IGNORE, "dontcare") else OTHER)


def write_labels(path: str | Path, labels: Labels) -> None:
    """Write a label table."""
    columns = {
        "time": (labels.time, 6),
        "track": (np.where(labels.track == tables.NO_TRACK, "", labels.track.astype(object)), 0),
        "class": (labels.class_name, 0),
        "distance": (labels.distance, 3),
        **{name: (labels.box[:, at], 2) for at, name in enumerate(tables.CORNERS)},
        "occluded": (labels.occluded.astype(np.int64), 0),
        "truncated": (np.ceil(labels.truncated).astype(np.int64), 0),
    }
    tables.write_table(path, columns | ({"camera": (labels.camera, 0)} if (labels.camera != "").any() else {}))
