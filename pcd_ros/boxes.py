"""Image boxes, as arrays whose last axis is x1, y1, x2, y2, and how they overlap."""

import numpy as np


def area(boxes: np.ndarray) -> np.ndarray:
    """Areas of (..., 4) boxes; 0 for an inverted one."""
    return np.maximum(boxes[..., 2] - boxes[..., 0], 0) * np.maximum(boxes[..., 3] - boxes[..., 1], 0)


def middle_and_size(boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two (..., 2) arrays: x and y of the middle, and width and height."""
    return (boxes[..., :2] + boxes[..., 2:]) / 2, boxes[..., 2:] - boxes[..., :2]


def around(middle: np.ndarray, size: np.ndarray) -> np.ndarray:
    """The inverse of `middle_and_size`."""
    return np.concatenate([middle - size / 2, middle + size / 2], axis=-1)


def intersection(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(..., N, M) shared areas of (..., N, 4) and (..., M, 4) boxes."""
    first, second = first[..., :, None, :], second[..., None, :, :]
    sides = np.maximum(np.minimum(first[..., 2:], second[..., 2:]) - np.maximum(first[..., :2], second[..., :2]), 0)
    return sides[..., 0] * sides[..., 1]


def iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(..., N, M) intersection over union of (..., N, 4) and (..., M, 4) boxes."""
    shared = intersection(first, second)
    return shared / np.maximum(area(first)[..., :, None] + area(second)[..., None, :] - shared, 1e-12)
