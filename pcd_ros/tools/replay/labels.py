"""`--labels`: which table is which camera's, and what each camera's detector achieved by its labels."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.pipeline import Event
from pcd_ros.recordings.labels import Labels, read_labels
from pcd_ros.samples import Samples
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.transforms import TransformTree
from pcd_ros.sensors.types import CameraTopics, Detections, Links
from pcd_ros.settings import Settings
from pcd_ros.steps import Shot
from pcd_ros.tools.evaluation.agreement import compare
from pcd_ros.tools.evaluation.labelled import score_labels
from pcd_ros.tools.replay.job import Job
from pcd_ros.tools.replay.timeline import MAX_HOURS


class LabelScorer:
    """Keeps the detections and the geometry of the cameras that have labels."""

    def __init__(self, job: Job, cameras: Sequence[CameraTopics]) -> None:
        self._tables = _by_camera(job.labels, [camera.name for camera in cameras], job.settings)
        self._is_part = bool(job.start or job.end)
        self._cameras = [camera for camera in cameras if camera.name in self._tables]
        self._base_frame, self._tree = job.settings.base_frame, TransformTree()
        self._detections: dict[str, list[Detections]] = {camera.detections: [] for camera in self._cameras}
        self._models: dict[str, Camera] = {}  # by topic, as are the next
        self._sizes: dict[str, tuple[int, int]] = {}

    def receive(self, event: Event) -> None:
        """Take anything that went through the pipeline."""
        if isinstance(data := event.data, Detections) and event.topic in self._detections:
            self._detections[event.topic].append(data)
        elif isinstance(data, Camera):
            self._models[event.topic] = data
        elif isinstance(data, Shot):
            self._sizes[event.topic] = data.health.width, data.health.height
        elif isinstance(data, Links):
            self._tree.add(data)

    def results(self, samples: Samples) -> tuple[Samples, dict[str, Any]]:
        """A sample for each scorable label, and the summary's figures of how the label-free `samples` agree."""
        parts, agreement = [], {}
        for camera in self._cameras:
            path, labels = self._tables[camera.name]
            frames = self._detections[camera.detections]
            labelled = score_labels(labels, frames)
            if labels.scorable.any() and not len(labelled) and not self._all_beside(labels, frames):
                raise InputError(f"no time in {path} is the stamp of a frame that was replayed from {camera.name}")
            names, bearings = np.full(len(labelled), camera.name), self._bearings(camera, labelled)
            parts.append(replace(labelled, camera=names, bearing=bearings))
            agreement[camera.name] = compare(samples[samples.camera == camera.name], labelled, labels)
        return Samples.join(parts), {"labels": agreement[self._cameras[0].name], "labels_by_camera": agreement}

    def _all_beside(self, labels: Labels, frames: Sequence[Detections]) -> bool:
        """Whether the labels are of this drive, but of another part than `--start` and `--end` took."""
        times = labels.time[labels.scorable]
        if not frames or ((frames[0].stamp <= times) & (times <= frames[-1].stamp)).any():
            return False
        return self._is_part and abs(times[0] - frames[0].stamp) < MAX_HOURS * 3600

    def _bearings(self, camera: CameraTopics, labelled: Samples) -> np.ndarray:
        """Of the point at each label's distance on the ray through its box's centre; NaN without the geometry."""
        if (model := self._models.get(camera.camera_info)) and len(labelled):
            model = model.for_size(*self._sizes.get(camera.image, (model.width, model.height)))
            last = self._detections[camera.detections][-1]
            with suppress(InputError):
                pose = self._tree.lookup(self._base_frame, model.frame_id or last.frame_id, last.stamp)
                rays = model.rays((labelled.box[:, :2] + labelled.box[:, 2:]) / 2) @ pose[:3, :3].T
                azimuth = np.arctan2(rays[:, 1], rays[:, 0])
                x, y = (pose @ (*model.origin, 1))[:2]
                beside = y * np.cos(azimuth) - x * np.sin(azimuth)  # how far to the left of the origin the ray passes
                bearing = azimuth + np.arcsin(np.clip(beside / np.maximum(labelled.distance, 1e-3), -1, 1))
                return (bearing + math.pi) % math.tau - math.pi
        return np.full(len(labelled), np.nan)


def _by_camera(paths: Sequence[Path], cameras: Sequence[str], settings: Settings) -> dict[str, tuple[Path, Labels]]:
    """A table says which camera it is for by its `camera` column, by its name, or by its place among all of them."""
    found: dict[str, tuple[Path, Labels]] = {}
    for place, path in enumerate(paths):
        labels = read_labels(path, settings)
        if (labels.camera != "").any():
            parts = {name: labels[np.isin(labels.camera, [name, ""])] for name in cameras if name in labels.camera}
        elif named := _named_in(path, cameras):
            parts = {named: labels}
        else:
            parts = {cameras[place]: labels} if len(paths) == len(cameras) else {}
        if not parts:
            raise InputError(
                f"{path} names none of the cameras {', '.join(cameras)}; put a part of one's topic in its name, as in "
                "drive.front.labels.csv, or give a table for each camera in that order"
            )
        if twice := parts.keys() & found.keys():
            raise InputError(f"{found[min(twice)][0]} and {path} are both for the camera {min(twice)}")
        found |= {name: (path, part) for name, part in parts.items()}
    return found


def _named_in(path: Path, cameras: Sequence[str]) -> str:
    """The one camera whose topic shares a whole word with the file's name that no other camera's does."""
    words = [set(camera.lower().split("/")) for camera in cameras]
    given = set(path.stem.lower().split("."))
    own = [given & mine - set().union(*(other for other in words if other is not mine)) for mine in words]
    named = [camera for camera, shared in zip(cameras, own, strict=True) if shared]
    return named[0] if len(named) == 1 else ""
