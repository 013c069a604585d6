"""Rigid transforms as (4, 4) matrices."""

from typing import Any

import cv2
import numpy as np


def _rotation_terms() -> np.ndarray:
    """What each product of two of a unit quaternion's parts adds to the identity, by R = I + 2 w [v] + 2 [v] [v]."""
    cross = np.cross(np.eye(3)[None], np.eye(3)[:, None])  # [v] of each axis
    terms = np.zeros((4, 4, 4, 4))
    terms[3, :3, :3, :3] = 2 * cross
    terms[:3, :3, :3, :3] = 2 * cross[:, None] @ cross[None]
    return terms.reshape(16, 16)


_SAME_PLACE, _SAME_TURN = 0.05, 0.005  # m and rad: a few pixels on an object at 10 m
_ROTATION_TERMS, _IDENTITY = _rotation_terms(), np.eye(4)


def pose_values(position: Any, orientation: Any) -> tuple[float, ...]:
    """The seven numbers of a message's position and quaternion."""
    return position.x, position.y, position.z, orientation.x, orientation.y, orientation.z, orientation.w


def pose_matrices(values: np.ndarray) -> np.ndarray:
    """The (N, 4, 4) transforms of (N, 7) `pose_values`. A quaternion may have any length; all zero is no rotation."""
    quaternion = values[:, 3:7]
    with np.errstate(all="ignore"):
        products = (quaternion[:, :, None] * quaternion[:, None, :]).reshape(-1, 16)
        squared = products[:, ::5].sum(axis=1, keepdims=True)
        poses = (products / np.where(squared, squared, 1.0) @ _ROTATION_TERMS).reshape(-1, 4, 4) + _IDENTITY
    poses[:, :3, 3] = values[:, :3]
    return poses


def turn_between(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The (3,) rotation vector, in the axes of `first`, that turns it into `second`."""
    return cv2.Rodrigues(first[:3, :3].T @ second[:3, :3])[0].ravel()


def interpolate(first: np.ndarray, second: np.ndarray, share: float) -> np.ndarray:
    """The pose `share` of the way from `first` to `second`."""
    pose = first + share * (second - first)
    pose[:3, :3] = first[:3, :3] @ cv2.Rodrigues(share * turn_between(first, second))[0]
    return pose


def same_mount(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two poses of one sensor would give the same samples."""
    apart, turned = np.linalg.norm(first[:3, 3] - second[:3, 3]), np.linalg.norm(turn_between(first, second))
    return bool(apart < _SAME_PLACE and turned < _SAME_TURN)
