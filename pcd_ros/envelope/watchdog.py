"""Which input or stage is silent, frozen, blind or miscalibrated."""

from __future__ import annotations

import math
import statistics
from collections import deque
from dataclasses import dataclass

import numpy as np

from pcd_ros.scoring.types import InputHealth, QualityReport
from pcd_ros.sensors.types import ImageHealth, Role

SLACK = 0.38  # s past an input's period; with the 0.1 s between updates, a fault is out within 0.5 s
REPORT_PERIOD = 0.1  # s between the quality stage's heartbeats
UNKNOWN_PERIOD = 1.0  # s assumed of an input until its period is known: a detector on a slow CPU
PERIODS_KEPT = 15
SPOILS_KEPT = 32
RANGE_ROLES = (Role.LIDAR, Role.RADAR, Role.OBJECTS, Role.REFERENCES)
SENT_ONCE = (Role.CAMERA_INFO, Role.TF, Role.TF_STATIC)  # or may be; they fail by a problem, never by silence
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
        self._image_at = self._new_picture_at = self._clear_picture_at = now
        self._periods: deque[float] = deque(maxlen=PERIODS_KEPT)

    def add_report(self, report: QualityReport, now: float) -> None:
        """Note a sign of life of the quality stage, with what it says of its own inputs."""
        self._report, self._reported_at = report, now
        self._has_detected |= report.is_frame
        if report.reach > 0:
            self._reached_at = now

    def add_image_health(self, health: ImageHealth, now: float) -> None:
        """Note a camera frame."""
        if self._image is not None:
            self._periods.append(now - self._image_at)
        self._image, self._image_at = health, now
        if not health.repeated:
            self._new_picture_at = now
        if not health.blank:
            self._clear_picture_at = now

    def check(self, now: float) -> Health:
        """The faults and warnings at `now`."""
        report = self._report
        has_images = report is None or report.has_images
        faults = [self._camera_fault(now) if has_images else ""]
        warnings: list[str] = []
        silence = now - self._reported_at
        if silence > SLACK + (REPORT_PERIOD if report else UNKNOWN_PERIOD):
            faults.append(f"quality node silent for {silence:.1f} s")
        elif report:
            troubles = [(each, _trouble(each, min(silence, REPORT_PERIOD))) for each in report.inputs]
            ranging = [trouble for each, trouble in troubles if each.role in RANGE_ROLES]
            for each, trouble in troubles:
                role = each.role
                bearable = role == Role.MOTION or (role in RANGE_ROLES and not all(ranging))
                if role != Role.IMAGE:
                    (warnings if bearable else faults).append(trouble)
                elif each.problem or not faults[0]:
                    faults[0] = trouble  # it says more than our own view of the camera
            if not ranging and now - self._started > SLACK + UNKNOWN_PERIOD:
                faults.append("no LiDAR, radar or other reference is in use")
            # A radar may get nothing back from an open road, but a LiDAR always has the road itself.
            has_lidar = any(each.role == Role.LIDAR and not trouble for each, trouble in troubles)
            if has_lidar and not any(faults) and now - self._reached_at > SLACK + UNKNOWN_PERIOD:
                faults.append("LiDAR blind: it has no returns in the camera's view")
            if report.calibration_fault:
                faults.append(f"camera miscalibrated: {report.calibration_fault}")
        has_camera = bool(self._image) or not has_images
        started = {"the camera": has_camera, "the quality node": report, "the detector": self._has_detected}
        awaited = next((name for name, sign in started.items() if not sign), "")
        return Health(tuple(filter(None, faults)), tuple(filter(None, warnings)), awaited)

    def _camera_fault(self, now: float) -> str:
        period = statistics.median_low(self._periods) if self._periods else UNKNOWN_PERIOD
        if now - self._image_at > period + SLACK:
            return f"camera silent for {now - self._image_at:.1f} s, or the detector node that reads it"
        if self._image and self._image.blank and now - self._clear_picture_at > period + SLACK:
            return "camera blind: the image shows nothing, as if the lens were covered"
        if self._image and self._image.repeated and now - self._new_picture_at > period + SLACK:
            return f"camera frozen: the same image for {now - self._new_picture_at:.1f} s"
        return ""


def _trouble(health: InputHealth, since_report: float) -> str:
    """Why an input is of no use; empty if it is."""
    name = " ".join(filter(None, [NAMES.get(health.role, health.role), health.topic]))
    if health.problem:
        return f"{name}: {health.problem}"
    age = health.age + since_report
    late = health.role not in SENT_ONCE and age > (health.period or UNKNOWN_PERIOD) + SLACK
    return f"{name} silent for {age:.1f} s" if late else ""
