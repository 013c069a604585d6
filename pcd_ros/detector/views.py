"""Which way up a camera's frames are, and which of their rows can show a road user."""

from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from pcd_ros.detector.pixels import turn_back, turned
from pcd_ros.errors import InputError
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.headers import frame_name
from pcd_ros.sensors.transforms import TransformTree
from pcd_ros.sensors.types import Frame, Links
from pcd_ros.settings import Settings

# (distance, height) in metres of what must stay whole. Whatever is farther away lies between the same rows.
PEDESTRIAN = (4.0, 2.1)
TRUCK = (8.0, 4.2)
SKY_SLOPE = 0.2  # no road ahead rises more steeply; this decides for a camera as high as a truck
PITCH = 0.035  # the slope by which braking tilts the vehicle, 2 degrees
# base_frame need not be on the ground, which is therefore taken to lie this far below it and below the camera.
GROUND_BELOW_BASE = 0.5
GROUND_BELOW_CAMERA = 2.0
GRID = (33, 65)  # columns and rows of pixels that are tried
MAX_CAMERAS = 32  # whose geometry is kept worked out; any more only take longer


@dataclass(frozen=True)
class View:
    """How the detector is to look at one camera's frames. Its repr covers all that the detections depend on."""

    turns: int = 0  # quarter turns counter-clockwise, as np.rot90 counts them, that make the image upright
    rows: tuple[int, int] | None = None  # of the upright image: the first that is needed and the one after the last
    horizon: float = field(default=0.5, repr=False, compare=False)  # as a share of the upright height, for ImageHealth


class Views:
    """Follows the geometry of any number of cameras. It needs no model, and so can live where the messages arrive."""

    def __init__(self, settings: Settings) -> None:
        self._base_frame, self._settings = settings.base_frame, settings.detector
        self._cameras: dict[str, Camera] = {}
        self._tree = TransformTree()

    def receive(self, data: Camera | Links, camera: str = "") -> None:
        """Take the CameraInfo of `camera`, or transforms, which hold for all cameras."""
        if isinstance(data, Camera):
            self._cameras[camera] = data
        else:
            self._tree.add(data)

    def of(self, frame: Frame, camera: str = "") -> View:
        """The view for a frame of `camera`. Until its geometry is known, only the bonnet is left out."""
        size, model = frame.bgr.shape[1::-1], self._cameras.get(camera)
        frame_id = (model and model.frame_id) or frame.frame_id
        try:
            pose = self._tree.lookup(self._base_frame, frame_id, frame.stamp)
        except InputError:  # the quality stage names the missing link
            pose = None
        turns = 0 if pose is None else _quarter_turns(pose)
        height = turned(size, turns)[1]
        top, bottom, horizon = 0, height, View.horizon
        if model and pose is not None:
            geometry = replace(model.for_size(*size), stamp=0.0), tuple(pose.flat), turns
            horizon = _horizon(*geometry)
            if self._is_fixed(frame_id):
                top, bottom = _road_rows(*geometry)
        looks_ahead = pose is None or pose[0, 2] > abs(pose[1, 2])
        above_bonnet = height - int(height * self._settings.bonnet * looks_ahead)
        rows = (top, min(bottom, above_bonnet)) if top < above_bonnet else (0, above_bonnet)
        return View(turns, rows if self._settings.crop else None, horizon)

    def _is_fixed(self, frame_id: str) -> bool:
        """A camera that moves is not cropped, since its input would keep changing size."""
        camera, base = (self._tree.to_root(frame_name(name), fixed_only=True) for name in (frame_id, self._base_frame))
        return camera[-1] == base[-1]


def _quarter_turns(base_from_camera: np.ndarray) -> int:
    right, down, ahead = base_from_camera[2, :3]
    return round(np.arctan2(right, -down) / (np.pi / 2)) % 4 if abs(ahead) < np.hypot(right, down) else 0


def _rays(camera: Camera, pose: tuple[float, ...], turns: int) -> np.ndarray:
    """(rows, columns, 3) directions in base_frame, each 1 m long over the ground, on a grid over the upright image."""
    size = turned((camera.width, camera.height), turns)
    pixels = np.stack(np.meshgrid(np.linspace(0, size[0], GRID[0]), np.linspace(0, size[1], GRID[1])), axis=-1)
    rays = camera.rays(turn_back(pixels.reshape(-1, 2), size, turns)) @ np.reshape(pose, (4, 4))[:3, :3].T
    return (rays / np.maximum(np.hypot(rays[:, :1], rays[:, 1:2]), 1e-9)).reshape(*pixels.shape[:2], 3)


@lru_cache(MAX_CAMERAS)
def _horizon(camera: Camera, pose: tuple[float, ...], turns: int) -> float:
    slope, share = _rays(camera, pose, turns)[:, GRID[0] // 2, 2], np.linspace(0, 1, GRID[1])
    seen = np.isfinite(slope)
    return float(np.interp(0, -slope[seen], share[seen])) if seen.any() else View.horizon


@lru_cache(MAX_CAMERAS)
def _road_rows(camera: Camera, pose: tuple[float, ...], turns: int) -> tuple[int, int]:
    """The upright rows with more than sky and the ground under the bumper. `pose` is base from camera, flattened."""
    height = turned((camera.width, camera.height), turns)[1]
    x, y, z = (np.reshape(pose, (4, 4)) @ (*camera.origin, 1))[:3]
    if np.hypot(x, y) >= PEDESTRIAN[0]:  # a long vehicle: the pedestrian may stand right at the lens
        return 0, height
    rows = np.linspace(0, height, GRID[1])
    east, north, slope = _rays(camera, pose, turns).reshape(-1, 3).T

    def run_to(distance: float) -> np.ndarray:
        """How far each ray goes over the ground until it is `distance` from base_frame."""
        along = x * east + y * north
        return np.sqrt(along**2 + distance**2 - x**2 - y**2) - along

    sky = slope > SKY_SLOPE
    for distance, tall in (PEDESTRIAN, TRUCK):
        sky &= z + (slope - PITCH) * run_to(distance) > tall
    ground = z + (slope + PITCH) * run_to(PEDESTRIAN[0]) < min(-GROUND_BELOW_BASE, z - GROUND_BELOW_CAMERA)
    needed = np.flatnonzero(~(sky | ground).reshape(len(rows), -1).all(axis=1))
    if not len(needed):  # a camera that looks at no road is miscalibrated
        return 0, height
    return int(rows[max(needed[0] - 1, 0)]), int(np.ceil(rows[min(needed[-1] + 1, len(rows) - 1)]))
