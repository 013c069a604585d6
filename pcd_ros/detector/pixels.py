"""From a frame to a model's input, and where in that input the frame lies."""

import math
from dataclasses import dataclass, replace
from enum import Enum, auto

import cv2
import numpy as np

Colour = tuple[float, ...]  # three channels in the model's order, on the scale of 0 to 255
Size = tuple[int, int]  # width, height

IMAGENET_MEAN = (123.675, 116.28, 103.53)
IMAGENET_STD = (58.395, 57.12, 57.375)
UNIT_RANGE = (255.0, 255.0, 255.0)  # the `std` that scales pixels to 0 to 1

STRIDE = 32  # of the coarsest feature map in all the supported families
MIN_HEIGHT = 320  # below this DETR loses most small vehicles
MAX_ASPECT = 8  # a wider strip is squeezed, as attention's memory grows with the square of the area
ROTATIONS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


class Fit(Enum):
    """How a frame goes into the input's `size`."""

    STRETCH = auto()
    CORNER = auto()  # same aspect, padded on the right and below
    CENTRE = auto()  # same aspect, padded on both sides
    EDGES = auto()  # same aspect, `size` bounds the long and the short edge, padded to whole strides


@dataclass(frozen=True)
class Placement:
    """Rows `top` to `bottom` of an upright frame, scaled to `size` and put at `corner` of an input of size `canvas`."""

    frame: Size  # upright
    top: int
    bottom: int
    size: Size
    canvas: Size
    corner: tuple[int, int] = (0, 0)
    turns: int = 0  # by which the camera's image was made upright

    def to_frame(self, box: np.ndarray) -> np.ndarray:
        """(..., 4) boxes in the input's pixels as boxes in the upright frame's."""
        scale = self.frame[0] / self.size[0], (self.bottom - self.top) / self.size[1]
        return (box.astype(float) - self.corner * 2) * (scale * 2) + (0, self.top) * 2

    def clip(self, box: np.ndarray) -> np.ndarray:
        """Boxes in the upright frame's pixels, cut to the part that the model saw."""
        return np.clip(box, (0, self.top) * 2, (self.frame[0], self.bottom) * 2)

    def to_source(self, box: np.ndarray) -> np.ndarray:
        """(N, 4) boxes in the upright frame as boxes in the image that the camera sent."""
        return np.sort(turn_back(box.reshape(-1, 2, 2), self.frame, self.turns), axis=1).reshape(-1, 4)


@dataclass(frozen=True)
class Preprocessing:
    """What a model expects. The input is (pixel - mean) / std as (1, 3, H, W), or for uint8 the (1, H, W, 3) pixels."""

    size: Size | None  # None for a model that takes any
    dtype: type = np.float32
    fit: Fit = Fit.STRETCH
    rgb: bool = True
    mean: Colour = (0.0, 0.0, 0.0)
    std: Colour = (1.0, 1.0, 1.0)
    padding: Colour = (114.0, 114.0, 114.0)  # the grey of the YOLO families
    antialias: bool = False  # as models trained with Pillow expect; those trained with OpenCV expect none

    def place(self, source: Size, megapixels: float, rows: tuple[int, int] | None = None, turns: int = 0) -> Placement:
        """Where a frame goes once turned. A model that takes any size gets `megapixels`, and may get only `rows`."""
        frame = turned(source, turns)
        return replace(self._place_upright(frame, megapixels, rows or (0, frame[1])), turns=turns)

    def _place_upright(self, frame: Size, megapixels: float, rows: tuple[int, int]) -> Placement:
        width, height = frame
        if self.size is None:
            return _place_rows(frame, free_size(frame, megapixels), *rows)
        if self.fit is Fit.STRETCH:
            return Placement(frame, 0, height, self.size, self.size)
        bounds = sorted(self.size, reverse=width >= height) if self.fit is Fit.EDGES else self.size
        scale = min(bounds[0] / width, bounds[1] / height)
        size = max(round(width * scale), 1), max(round(height * scale), 1)
        canvas = (_whole_strides(size[0]), _whole_strides(size[1])) if self.fit is Fit.EDGES else self.size
        corner = ((canvas[0] - size[0]) // 2, (canvas[1] - size[1]) // 2) if self.fit is Fit.CENTRE else (0, 0)
        return Placement(frame, 0, height, size, canvas, corner)

    def scaling(self, placement: Placement) -> list[Size]:
        """The sizes through which bilinear steps take the upright rows.

        Halving averages each four pixels, and is several times faster than OpenCV's general area filter.
        """
        steps, (width, height), end = [], (placement.frame[0], placement.bottom - placement.top), placement.size
        while self.antialias and (width >= 2 * end[0] or height >= 2 * end[1]):
            width = width // 2 if width >= 2 * end[0] else width
            height = height // 2 if height >= 2 * end[1] else height
            steps.append((width, height))
        return [*steps, end]

    def tensor(self, bgr: np.ndarray, placement: Placement) -> np.ndarray:
        """The model's input."""
        turns = placement.turns
        image = np.rot90(np.rot90(bgr, turns)[placement.top : placement.bottom], -turns)  # a view, not a copy
        for size in self.scaling(placement):
            image = cv2.resize(image, turned(size, turns), interpolation=cv2.INTER_LINEAR)
        if turns:  # after shrinking, when there is less to turn
            image = cv2.rotate(image, ROTATIONS[turns])
        if placement.canvas != placement.size:
            left, top = placement.corner
            right, below = placement.canvas[0] - placement.size[0] - left, placement.canvas[1] - placement.size[1] - top
            colour = self.padding[::-1] if self.rgb else self.padding
            image = cv2.copyMakeBorder(image, top, below, left, right, cv2.BORDER_CONSTANT, value=colour)
        if self.dtype is np.uint8:
            return image[None]
        planes = cv2.split(image)[:: -1 if self.rgb else 1]
        tensor = np.empty((1, 3, *image.shape[:2]), np.float32)
        for plane, channel, mean, std in zip(planes, tensor[0], self.mean, self.std, strict=True):
            np.subtract(plane, np.float32(mean), out=channel, dtype=np.float32)
            channel *= np.float32(1 / std)
        return tensor.astype(self.dtype, copy=False)


def turned(size: Size, turns: int) -> Size:
    """The size of an image after so many quarter turns."""
    return (size[1], size[0]) if turns % 2 else size


def turn_back(points: np.ndarray, upright: Size, turns: int) -> np.ndarray:
    """Where (..., 2) points of an image of size `upright` were before it was turned."""
    for turn in range(turns):
        points = np.stack([turned(upright, turn)[1] - points[..., 1], points[..., 0]], axis=-1)
    return points


def trial_picture(size: Size, cells: int, smooth: bool = False) -> np.ndarray:
    """A BGR picture of `cells` by `cells` coloured patches, for trying a model without a recording."""
    colours = np.random.default_rng(0).integers(0, 256, (cells, cells, 3), np.uint8)
    return cv2.resize(colours, size, interpolation=cv2.INTER_CUBIC if smooth else cv2.INTER_NEAREST)


def free_size(frame: Size, megapixels: float) -> Size:
    """The size in whole strides, of about `megapixels` and the frame's aspect, for a model that takes any."""
    aspect = min(max(frame[0] / frame[1], 1 / MAX_ASPECT), MAX_ASPECT)
    height = max(MIN_HEIGHT, STRIDE * round(math.sqrt(1e6 * megapixels / aspect) / STRIDE))
    return STRIDE * round(height * aspect / STRIDE), height


def _place_rows(frame: Size, whole: Size, top: int, bottom: int) -> Placement:
    """At least these rows, in whole strides and at the scale that the whole frame would have."""
    scale = whole[1] / frame[1]
    height = min(max(_whole_strides((bottom - top) * scale), MIN_HEIGHT), whole[1])
    rows = max(round(height / scale), 1)
    top = min(max(top - (rows - (bottom - top)) // 2, 0), frame[1] - rows)
    return Placement(frame, top, top + rows, (whole[0], height), (whole[0], height))


def _whole_strides(pixels: float) -> int:
    return STRIDE * math.ceil(pixels / STRIDE)
