"""The depth of every pixel of a recorded picture, from the LiDAR sweeps nearest to it in time."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Mapping

import cv2
import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.messages import Packet
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.transforms import TransformTree
from pcd_ros.sensors.types import Cloud, Frame, Links, Role
from pcd_ros.settings import Settings
from pcd_ros.simulation.scenery import FAR

_SWEEPS_KEPT = 40  # of each LiDAR: two seconds at 20 Hz
_CELL = np.radians(0.25)  # the depth map's resolution, about that of a dense LiDAR
_HOLE = 5  # cells; a narrower gap in a near object, such as a window, is closed
_TRUSTED_GAP = 6  # cells above the highest return that are still taken to be at its depth
_DOUBLING_GAP = 10  # cells further up over which the depth doubles: a high wall fades, and the sky is far


class LidarDepth:
    """Keeps recent sweeps, and turns them into depth maps for any camera."""

    def __init__(self, settings: Settings, roles: Mapping[str, Role]) -> None:
        self.transforms = TransformTree()
        self._intake = Intake(settings)
        self._roles = {topic: role for topic, role in roles.items() if role in (Role.LIDAR, Role.TF, Role.TF_STATIC)}
        self._sweeps: dict[str, deque[tuple[float, Cloud]]] = defaultdict(lambda: deque(maxlen=_SWEEPS_KEPT))

    def observe(self, packet: Packet) -> None:
        """Take in any packet, ahead of the pictures around it."""
        data = self._intake.decode(self._roles[packet.topic], packet) if packet.topic in self._roles else None
        if isinstance(data, Cloud):
            self._sweeps[packet.topic].append((packet.time, data))
        elif isinstance(data, Links):
            self.transforms.add(data)

    def of(self, frame: Frame, received: float, camera: Camera) -> np.ndarray:
        """(H, W) float32 metres. Sweeps are paired by time of receipt, since a LiDAR may have its own clock."""
        if not self._sweeps:
            raise InputError("its depth comes from the LiDAR, and no sweep has come")
        height, width = frame.bgr.shape[:2]
        cell = max(camera.focal[0] * _CELL, 1.0)
        grid = np.full((int(height / cell) + 1, int(width / cell) + 1), FAR, np.float32)
        for sweeps in self._sweeps.values():
            _, cloud = min(sweeps, key=lambda sweep: abs(sweep[0] - received))
            pose = self.transforms.lookup(camera.frame_id or frame.frame_id, cloud.frame_id, frame.stamp)
            points = cloud.points @ pose[:3, :3].T + pose[:3, 3]
            pixels = camera.project(points)
            inside = ((pixels >= 0) & (pixels < (width, height))).all(axis=1)
            column, row = (pixels[inside] / cell).astype(np.intp).T
            np.minimum.at(grid, (row, column), np.linalg.norm(points[inside], axis=1).astype(np.float32))
        return cv2.resize(_filled(grid), None, fx=cell, fy=cell)[:height, :width]


def _filled(grid: np.ndarray) -> np.ndarray:
    """Give each empty cell the depth of the nearest return, and more where it lies above all returns."""
    empty = grid >= FAR
    if empty.all():
        return grid
    mask = empty.astype(np.uint8)
    _, numbers = cv2.distanceTransformWithLabels(mask, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
    nearest = numbers.astype(np.intp) - 1  # the returns are numbered from 1, row by row
    depth = cv2.morphologyEx(grid[~empty][nearest], cv2.MORPH_OPEN, np.ones((_HOLE, _HOLE), np.uint8))
    above = np.nonzero(~empty)[0][nearest] - np.arange(len(grid))[:, None]
    growth = np.exp2(np.clip((above - _TRUSTED_GAP) / _DOUBLING_GAP, 0, 10), dtype=np.float32)
    return cv2.blur(np.minimum(depth * growth, FAR), (3, 3))
