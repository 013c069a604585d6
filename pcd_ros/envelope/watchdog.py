"""Which input or stage is silent, frozen, blind or miscalibrated."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from pcd_ros.scoring.types import HEARTBEAT, QualityReport
from pcd_ros.sensors.monitor import InputHealth, TopicMonitor, is_late
from pcd_ros.sensors.types import ImageHealth, Role

SPOILS_KEPT = 32
RANGE_ROLES = (Role.LIDAR, Role.RADAR, Role.OBJECTS, Role.REFERENCES)
NAMES = {
    Role.IMAGE.value: "camera",
    Role.DETECTIONS.value: "detector",
    Role.LIDAR.value: "LiDAR",
    Role.OBJECTS.value: "reference objects",
    Role.REFERENCES.value: "reference boxes",
}


@dataclass(frozen=True)
class Health:
    """The state of the inputs at one time."""

    faults: tuple[str, ...] = ()  # the likeliest cause first
    warnings: tuple[str, ...] = ()
    awaited: str = ""  # what has not started yet, and is not late yet


class Spoils:
    """The spans of camera time in which frames say nothing about the detector."""

    def __init__(self) -> None:
        self._spans: deque[list[float]] = deque(maxlen=SPOILS_KEPT)
        self._stamp = math.nan

    def mark(self, stamp: float, spoilt: bool) -> None:
        """Note the state of the frame at `stamp`, which lasts until the next note."""
        if spoilt and stamp == self._stamp:
            return  # a sound frame that was delivered twice is still sound
        self._stamp = stamp
        is_open = bool(self._spans) and math.isinf(self._spans[-1][1])
        if spoilt and not is_open:
            self._spans.append([stamp, math.inf])
        elif is_open and not spoilt:
            self._spans[-1][1] = stamp

    def cover(self, time: np.ndarray) -> np.ndarray | bool:
        """Which of (N,) frame times are spoilt."""
        if not self._spans or self._spans[-1][1] <= time.min():
            return False
        start, stop = np.array(self._spans).T[:, :, None]
        return ((time >= start) & (time < stop)).any(0)


class Watchdog:
    """Runs on steady time of receipt."""

    def __init__(self, now: float) -> None:
        self._started = now
        self._report: QualityReport | None = None
        self._reported_at = self._reached_at = now
        self._has_detected = False
        self._image: ImageHealth | None = None
        self._images = TopicMonitor(Role.IMAGE, "", now)
        self._new_picture_at = self._clear_picture_at = now

    def add_report(self, report: QualityReport, now: float) -> None:
        """Note a sign of life of the quality stage, with what it says of its own inputs."""
        self._report, self._reported_at = report, now
        self._has_detected |= report.is_frame
        if report.reach > 0:
            self._reached_at = now

    def add_image_health(self, health: ImageHealth, now: float) -> None:
        """Note a camera frame."""
        self._image = health
        self._images.beat(now)
        if not health.repeated:
            self._new_picture_at = now
        if not health.blank:
            self._clear_picture_at = now

    def check(self, now: float) -> Health:
        """The faults and warnings at `now`."""
        report, silence = self._report, now - self._reported_at
        camera_fault = self._camera_fault(now) if report is None or report.has_images else ""
        faults = [camera_fault]
        warnings: list[str] = []
        if is_late(silence, HEARTBEAT if report else 0.0):
            faults.append(f"quality node silent for {silence:.1f} s")
        elif report:
            faults, warnings = self._reported(report, camera_fault, now)
        return Health(tuple(filter(None, faults)), tuple(filter(None, warnings)), self._awaited())

    def _reported(self, report: QualityReport, camera_fault: str, now: float) -> tuple[list[str], list[str]]:
        """The faults, the camera's first, and the warnings, by what the quality stage says of its inputs."""
        since_report = min(now - self._reported_at, HEARTBEAT)  # a longer silence is the quality node's own
        troubles = [(each, _trouble(each, since_report)) for each in report.inputs]
        of_references = [trouble for each, trouble in troubles if each.role in RANGE_ROLES]
        faults, warnings = [camera_fault], []
        for each, trouble in troubles:
            if each.role == Role.IMAGE:
                if each.problem or not faults[0]:
                    faults[0] = trouble  # it says more than our own view of the camera
            elif each.role == Role.MOTION or (each.role in RANGE_ROLES and not all(of_references)):
                warnings.append(trouble)
            else:
                faults.append(trouble)
        if not of_references and is_late(now - self._started):
            faults.append("no LiDAR, radar or other reference is in use")
        # A radar may get nothing back from an open road, but a LiDAR always has the road itself.
        has_lidar = any(each.role == Role.LIDAR and not trouble for each, trouble in troubles)
        if has_lidar and not any(faults) and is_late(now - self._reached_at):
            faults.append("LiDAR blind: it has no returns in the camera's view")
        if report.calibration_fault:
            faults.append(f"camera miscalibrated: {report.calibration_fault}")
        return faults, warnings

    def _camera_fault(self, now: float) -> str:
        images = self._images.health(now)
        if images.is_silent():
            return f"camera silent for {images.age:.1f} s, or the detector node that reads it"
        if self._image and self._image.blank and is_late(now - self._clear_picture_at, images.period):
            return "camera blind: the image shows nothing, as if the lens were covered"
        if self._image and self._image.repeated and is_late(now - self._new_picture_at, images.period):
            return f"camera frozen: the same image for {now - self._new_picture_at:.1f} s"
        return ""

    def _awaited(self) -> str:
        if self._image is None and (self._report is None or self._report.has_images):
            return "the camera"
        if self._report is None:
            return "the quality node"
        return "" if self._has_detected else "the detector"


def _trouble(health: InputHealth, since_report: float) -> str:
    """Why an input is of no use; empty if it is."""
    name = " ".join(filter(None, [NAMES.get(health.role, health.role), health.topic]))
    if health.problem:
        return f"{name}: {health.problem}"
    return f"{name} silent for {health.age + since_report:.1f} s" if health.is_silent(after=since_report) else ""
