"""The range sensors drawn on each camera's image, which shows a wrong calibration at a glance."""

from contextlib import suppress
from itertools import product

import cv2
import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.pipeline import Event
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.clocks import OWN_CLOCK
from pcd_ros.sensors.types import CameraTopics, Objects, Role
from pcd_ros.tools.doctor.findings import Finding, Level
from pcd_ros.tools.doctor.survey import RANGE_ROLES, Stream, Survey

_NEAR, _FAR = 4.0, 80.0  # m, the ends of the colour scale, which is logarithmic so that near edges stand out
_WIDTH = 1600  # pixels of the picture: a one-pixel dot can be seen, and does not hide the image
_MOST_RADAR_MARKS = 300  # an imaging radar's would cover everything
_WHITE, _BLACK = (255, 255, 255), (0, 0, 0)
_LEGEND = f"LiDAR and 3D boxes dots, radar rings; red {_NEAR:.0f} m, blue {_FAR:.0f} m. They should fit the objects."
# Points along the edges of a cube of side 1: those of a fine grid that lie on two of its faces.
_GRID = np.stack(np.meshgrid(*[np.linspace(-0.5, 0.5, 41)] * 3), axis=-1).reshape(-1, 3)
_EDGES = _GRID[(np.abs(_GRID) == 0.5).sum(axis=1) >= 2]


def draw_calibration(survey: Survey) -> tuple[np.ndarray | None, list[Finding]]:
    """One picture under another, for each camera with an image and a range sensor that tf relates to it."""
    drawn = {camera: each for camera in survey.cameras if (each := _draw(survey, camera))}
    findings = []
    for camera, (_, distances) in drawn.items():
        for topic, distance in distances.items():
            if len(distance):
                text = f"{topic}: {len(distance):,} points fall on {camera.name}, out to {distance[0]:.0f} m"
                findings.append(Finding(Level.OK, "calibration", text))
    # A radar or a list of objects may be empty on an empty road, but a LiDAR sees the road itself.
    lidars = [stream.topic for stream in survey.of(Role.LIDAR)]
    blind = [
        camera
        for camera, (_, distances) in drawn.items()
        if not any(map(len, distances.values())) and distances.keys() & lidars
    ]
    for camera in blind:
        text = f"no point of {', '.join(lidars)} falls on {camera.name}, so its range is 0"
        remedy = "check the transforms of both, or leave the camera out if no range sensor looks its way."
        findings.append(Finding(Level.WARNING if len(blind) < len(drawn) else Level.FAULT, "calibration", text, remedy))
    return (np.vstack([picture for picture, _ in drawn.values()]) if drawn else None), findings


def _draw(survey: Survey, camera: CameraTopics) -> tuple[np.ndarray, dict[str, np.ndarray]] | None:
    """One camera's picture, and by topic the distances of the points on it."""
    streams, model = [stream for stream in survey.of(*RANGE_ROLES) if stream.recent], survey.model(camera)
    if not survey.latest(camera.image) or not model or not streams:
        return None
    shot, _ = min(
        product(reversed(survey.streams[camera.image].recent), streams[0].recent), key=lambda pair: _apart(*pair)
    )
    height, width = shot.data.frame.bgr.shape[:2]
    size = _WIDTH, max(1, min(round(height * _WIDTH / width), 2 * _WIDTH))
    picture, distances = cv2.resize(shot.data.frame.bgr, size, interpolation=cv2.INTER_AREA), {}
    for stream in streams:
        with suppress(InputError):  # the tf check names the missing link
            pixels, distances[stream.topic] = _in_view(survey, stream, shot, model[0].for_size(*size), model[1])
            (_draw_marks if stream.role is Role.RADAR else _draw_points)(picture, pixels, distances[stream.topic])
    cv2.rectangle(picture, (0, 0), (_WIDTH, 26), _BLACK, cv2.FILLED)
    cv2.putText(picture, f"{camera.name}: {_LEGEND}", (8, 18), cv2.FONT_HERSHEY_SIMPLEX, 0.55, _WHITE, 1, cv2.LINE_AA)
    return (picture, distances) if distances else None


def _apart(shot: Event, sweep: Event) -> float:
    """The seconds between an image and a sweep: by their stamps, or by their receipt if their clocks differ."""
    by_stamp: float = abs(shot.data.frame.stamp - sweep.data.stamp)
    return by_stamp if by_stamp < OWN_CLOCK else abs(shot.time - sweep.time)


def _in_view(
    survey: Survey, stream: Stream, shot: Event, camera: Camera, frame_id: str
) -> tuple[np.ndarray, np.ndarray]:
    """The (N, 2) whole pixels and (N,) distances, farthest first, of the nearest message in time that is in view."""
    for event in sorted(stream.recent, key=lambda each: _apart(shot, each)):
        pose = survey.tree.lookup(frame_id, event.data.frame_id, shot.data.frame.stamp)
        points = (_outlines(event.data) if isinstance(event.data, Objects) else event.data.points) @ pose[:3, :3].T
        points += pose[:3, 3]
        pixels = camera.project(points)
        inside = ((pixels >= 0) & (pixels < (camera.width - 1, camera.height - 1))).all(axis=1)
        if inside.any():  # some LiDARs send each sweep in parts
            break
    distance = np.linalg.norm(points[inside], axis=1)
    order = np.argsort(-distance)
    return pixels[inside][order].astype(int), distance[order]


def _outlines(objects: Objects) -> np.ndarray:
    local = _EDGES * objects.size[:, None]
    return np.reshape(local @ objects.pose[:, :3, :3].transpose(0, 2, 1) + objects.pose[:, None, :3, 3], (-1, 3))


def _colours(distance: np.ndarray) -> np.ndarray:
    scale = cv2.applyColorMap(np.arange(256, dtype=np.uint8), cv2.COLORMAP_TURBO).reshape(-1, 3)
    return scale[np.interp(np.log(distance), np.log([_NEAR, _FAR]), [235, 25]).astype(int)]  # its ends are dark


def _draw_points(picture: np.ndarray, pixels: np.ndarray, distance: np.ndarray) -> None:
    colours = _colours(distance)
    for right, down in np.ndindex(2, 2):
        picture[pixels[:, 1] + down, pixels[:, 0] + right] = colours


def _draw_marks(picture: np.ndarray, pixels: np.ndarray, distance: np.ndarray) -> None:
    some = slice(None, None, len(pixels) // _MOST_RADAR_MARKS + 1)
    for pixel, colour in zip(pixels[some].tolist(), _colours(distance[some]).tolist(), strict=True):
        cv2.circle(picture, pixel, 6, _WHITE, 3, cv2.LINE_AA)
        cv2.circle(picture, pixel, 6, colour, 2, cv2.LINE_AA)
