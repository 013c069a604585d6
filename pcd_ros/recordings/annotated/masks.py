"""Masks as PNG files, polygons or run lengths, all brought to COCO's compressed form."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image as Pillow
from PIL import UnidentifiedImageError
from pycocotools import mask as coco_mask
from pydantic import BaseModel, NonNegativeInt, PositiveInt

from pcd_ros import assignment, boxes
from pcd_ros.errors import InputError
from pcd_ros.recordings.annotated.types import Rle
from pcd_ros.sensors.limits import MAX_PIXELS, require_at_most


class RunLengths(BaseModel):
    """COCO's run-length encoding, compressed or not."""

    size: tuple[PositiveInt, PositiveInt]  # height, width
    counts: str | list[NonNegativeInt]


def from_run_lengths(runs: RunLengths) -> Rle:
    """Checked first, because pycocotools can loop for ever on runs that do not fill the image."""
    height, width = runs.size
    require_at_most(height * width, MAX_PIXELS, "pixels in a mask")
    counts = _unpacked(runs.counts) if isinstance(runs.counts, str) else runs.counts
    if sum(counts) != height * width or min(counts) < 0:
        raise InputError(f"its mask's run lengths do not add up to {width} x {height} pixels")
    return _as_text(coco_mask.frPyObjects({"size": [height, width], "counts": counts}, height, width))


def _unpacked(text: str) -> list[int]:
    """Five bits a character, lowest first and signed; from the fourth on, a run is given against the last but one."""
    counts: list[int] = []
    value = shift = 0
    for bits in (ord(character) - ord("0") for character in text):
        value |= (bits & 0x1F) << shift
        shift += 5
        if not bits & 0x20 or shift > 32:
            value -= (1 << shift) if bits & 0x10 else 0
            counts.append(value + (counts[-2] if len(counts) > 2 else 0))
            value = shift = 0
    return counts


def from_polygons(polygons: Sequence[Sequence[float]], size: tuple[int, int]) -> Rle:
    """Polygons as x, y, x, y, ... in an image of `size`, width first."""
    require_at_most(size[0] * size[1], MAX_PIXELS, "pixels in a mask")
    for polygon in polygons:
        if len(polygon) < 6 or len(polygon) % 2:
            raise InputError("its polygon needs three or more x, y pairs")
        if max(map(abs, polygon)) > 2 * max(size):
            raise InputError("its polygon lies far outside the image")
    return _as_text(coco_mask.merge(coco_mask.frPyObjects(list(polygons), size[1], size[0])))


def from_box(box: np.ndarray, size: tuple[int, int]) -> Rle:
    """The pixels inside x1, y1, x2, y2."""
    x1, y1, x2, y2 = np.clip(box, 0, [*size, *size]).tolist()
    return from_polygons([[x1, y1, x2, y1, x2, y2, x1, y2]], size)


def from_pixels(inside: np.ndarray) -> Rle:
    """An (H, W) bool array."""
    return _as_text(coco_mask.encode(np.asfortranarray(inside, np.uint8)))


def from_png(path: Path, box: np.ndarray) -> list[Rle]:
    """The masks of the labels with these (N, 4) boxes, which are NaN where unknown.

    Several labels are told apart by a colour each, or else by boxes that do not overlap.
    """
    values = _colours(path)
    colours = np.unique(values[values != 0])
    if not len(colours) or values.all():
        raise InputError(f"{path} shows no object on a black background")
    if len(colours) > len(box):
        raise InputError(f"{path} has more colours ({len(colours)}) than labels ({len(box)})")
    found = [from_pixels(values == colour) for colour in colours]
    if len(box) == 1:
        return found
    if len(colours) == len(box):
        order = assignment.match(boxes.iou(box, np.array([box_of(mask) for mask in found])))
        if (order >= 0).all():
            return [found[at] for at in order]
    elif len(colours) == 1 and not np.triu(boxes.intersection(box, box), 1).any():  # NaN counts as overlap
        size = size_of(found[0])
        return [_as_text(coco_mask.merge([found[0], from_box(each, size)], intersect=True)) for each in box]
    raise InputError(f"{path} is the mask of {len(box)} labels, and their boxes do not tell which part is whose")


def _colours(path: Path) -> np.ndarray:
    """(H, W) a number for each pixel's colour; 0 for black, or for transparent in a picture that has such."""
    try:
        with Pillow.open(path, formats=["PNG"]) as image:
            require_at_most(image.width * image.height, MAX_PIXELS, "pixels in a mask")
            if image.mode in ("RGB", "RGBA", "LA"):
                colours = np.asarray(image.convert("RGBA"))
                opaque, packed = colours[..., 3] > 0, colours.view("<u4")[..., 0]
                return packed & 0xFFFFFF if opaque.all() else packed * opaque
            return np.asarray(image)
    except (UnidentifiedImageError, Pillow.DecompressionBombError, SyntaxError):
        raise InputError(f"{path} is not a PNG mask") from None


def box_of(mask: Rle) -> np.ndarray:
    """x1, y1, x2, y2 around a mask."""
    x, y, width, height = coco_mask.toBbox(mask)
    return np.array([x, y, x + width, y + height])


def size_of(mask: Rle) -> tuple[int, int]:
    """Width and height of a mask's image."""
    return mask["size"][1], mask["size"][0]


def iou(first: Sequence[Rle], second: Sequence[Rle]) -> np.ndarray:
    """(N, M) intersection over union of masks of one size."""
    return np.reshape(coco_mask.iou(list(first), list(second), [0] * len(second)), (len(first), len(second)))


def _as_text(mask: Rle) -> Rle:
    return {"size": [int(side) for side in mask["size"]], "counts": mask["counts"].decode("ascii")}
