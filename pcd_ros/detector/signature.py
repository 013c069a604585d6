"""What an ONNX file declares, and what we must know to use it."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from pcd_ros.detector.pixels import Placement, Preprocessing, Size
from pcd_ros.errors import InputError

Tensors = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Port:
    """One input or output."""

    shape: tuple[int | None, ...]  # None where it may vary
    dtype: type

    @property
    def image_size(self) -> Size | None:
        """Of a (1, 3, H, W) input; None if it may vary."""
        height, width = self.shape[-2:] if len(self.shape) == 4 else (None, None)
        return (width, height) if width and height else None


@dataclass(frozen=True)
class ModelFile:
    """What an ONNX file says of itself."""

    path: Path
    inputs: Mapping[str, Port]
    outputs: Mapping[str, Port]
    metadata: Mapping[str, str]
    graph_name: str

    def description(self, name: str) -> dict[str, Any]:
        """The JSON document `name` from the file's metadata, or else from its folder; empty if there is none."""
        beside = self.path.with_name(name)
        try:
            return dict(json.loads(self.metadata.get(name) or (beside.read_bytes() if beside.exists() else "{}")))
        except (ValueError, TypeError) as error:
            raise InputError(f"its {name} is not a JSON object: {error}") from None


@dataclass(frozen=True)
class Patch:
    """One object's mask at the model's own resolution."""

    values: np.ndarray  # (h, w) float32, above 0 on the object
    span: np.ndarray  # (4,) the box in input pixels that `values` cover


@dataclass(frozen=True)
class Candidates:
    """A model's N answers for one frame, before any threshold."""

    box: np.ndarray  # (N, 4) x1, y1, x2, y2 in input pixels
    scores: np.ndarray  # (N, labels)
    exclusive: bool = False  # the scores are one distribution, so that those of several labels add up
    mask: Callable[[int], Patch] | None = None  # of one row, as few are ever asked for


@dataclass(frozen=True)
class Signature:
    """How to feed one model and read its answer."""

    family: str
    image: str  # the name of the input
    preprocessing: Preprocessing
    labels: tuple[str, ...]
    decode: Callable[[Tensors, Size], Candidates]  # from the outputs by name and the input's size
    other_inputs: Callable[[Size], Tensors] = field(default=lambda size: {})

    def inputs(self, bgr: np.ndarray, placement: Placement) -> Tensors:
        """All that the model is fed for one image."""
        return {self.image: self.preprocessing.tensor(bgr, placement), **self.other_inputs(placement.canvas)}


def corners(centred: np.ndarray) -> np.ndarray:
    """(N, 4) boxes of centre and size as x1, y1, x2, y2."""
    centre, half = centred[:, :2], centred[:, 2:4] / 2
    return np.hstack([centre - half, centre + half])


def sigmoid(logits: np.ndarray) -> np.ndarray:
    """Scores of logits, in a form that cannot overflow."""
    return (1 + np.tanh(logits.astype(float) / 2)) / 2


def scores_by_label(label: np.ndarray, score: np.ndarray, count: int) -> np.ndarray:
    """(N, count) scores of a model that names one label for each box."""
    if (highest := label[score > 0].max(initial=0)) >= count:
        raise InputError(f"it gives class id {highest:.0f} but has only {count} labels; set detector.labels")
    return np.where(label[:, None] == np.arange(count), score[:, None], 0)


def require_labels(given: int, labels: tuple[str, ...]) -> None:
    """Refuse a list of labels that is not this model's: every class would be mistaken for another."""
    if given != len(labels):
        raise InputError(f"it has {given} classes, not the {len(labels)} of its list of labels; set detector.labels")
