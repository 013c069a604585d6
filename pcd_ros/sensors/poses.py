"""Rigid transforms as (4, 4) matrices."""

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
    poses, quaternion = np.tile(np.eye(4), (len(values), 1, 1)), values[:, 3:]
    with np.errstate(over="ignore"):
        length = np.linalg.norm(quaternion, axis=1)
    finite = np.isfinite(length)
    if (turned := finite & (length > 0)).any():
        x, y, z, w = (quaternion[turned] / length[turned, None]).T
        across = np.array([[0 * w, -z, y], [z, 0 * w, -x], [-y, x, 0 * w]]).transpose(2, 0, 1)
        poses[turned, :3, :3] += 2 * (w[:, None, None] * across + across @ across)
    poses[~finite] = np.nan
    poses[:, :3, 3] = values[:, :3]
    return poses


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
