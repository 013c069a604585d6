"""Rigid transforms as (4, 4) matrices."""

import math
from typing import Any

import numpy as np

_SAME_PLACE, _SAME_TURN = 0.05, 0.005  # m and rad: a few pixels on an object at 10 m


def pose_values(position: Any, orientation: Any) -> tuple[float, ...]:
    """The seven numbers of a message's position and quaternion."""
    return position.x, position.y, position.z, orientation.x, orientation.y, orientation.z, orientation.w


def pose_matrices(values: np.ndarray) -> np.ndarray:
    """The (N, 4, 4) transforms of (N, 7) `pose_values`.

    A quaternion may have any length. All zero is no rotation, and one that is not finite gives NaN.
    """
    return np.array([_matrix(*each) for each in values.tolist()], float).reshape(-1, 4, 4)


def _matrix(x: float, y: float, z: float, i: float, j: float, k: float, w: float) -> tuple[float, ...]:
    """Row by row. Messages have so few poses that NumPy would take longer."""
    squared = i * i + j * j + k * k + w * w
    if not math.isfinite(squared):
        return (*(math.nan,) * 3, x, *(math.nan,) * 3, y, *(math.nan,) * 3, z, *(math.nan,) * 4)
    if length := math.sqrt(squared):
        i, j, k, w = i / length, j / length, k / length, w / length
    return (
        1 - 2 * (j * j + k * k), 2 * (i * j - k * w), 2 * (i * k + j * w), x,
        2 * (i * j + k * w), 1 - 2 * (i * i + k * k), 2 * (j * k - i * w), y,
        2 * (i * k - j * w), 2 * (j * k + i * w), 1 - 2 * (i * i + j * j), z,
        0.0, 0.0, 0.0, 1.0,
    )  # fmt: skip


def turn_between(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The (3,) rotation vector, in the axes of `first`, that turns it into `second`."""
    from scipy.spatial.transform import Rotation  # slow to import, and of no use where all mounts are fixed

    turn: np.ndarray = Rotation.from_matrix(first[:3, :3].T @ second[:3, :3]).as_rotvec()
    return turn


def interpolate(first: np.ndarray, second: np.ndarray, share: float) -> np.ndarray:
    """The pose `share` of the way from `first` to `second`."""
    from scipy.spatial.transform import Rotation

    pose = first + share * (second - first)
    pose[:3, :3] = first[:3, :3] @ Rotation.from_rotvec(share * turn_between(first, second)).as_matrix()
    return pose


def same_mount(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two poses of one sensor would give the same samples."""
    if np.array_equal(first, second):
        return True
    apart, turned = np.linalg.norm(first[:3, 3] - second[:3, 3]), np.linalg.norm(turn_between(first, second))
    return bool(apart < _SAME_PLACE and turned < _SAME_TURN)
