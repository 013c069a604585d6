"""Which input or stage is silent, frozen, blind or miscalibrated."""

from __future__ import annotations

from dataclasses import dataclass

from pcd_ros.causes import Cause, Explanation
from pcd_ros.scoring.types import HEARTBEAT, QualityReport
from pcd_ros.sensors.monitor import InputHealth, TopicMonitor, is_late
from pcd_ros.sensors.types import ImageHealth, Role

RANGE_ROLES = (Role.LIDAR, Role.RADAR, Role.OBJECTS, Role.REFERENCES)
NAMES = {
    Role.IMAGE.value: "camera",
    Role.DETECTIONS.value: "detector",
    Role.DETECTIONS_3D.value: "3D detector",
    Role.LIDAR.value: "LiDAR",
    Role.OBJECTS.value: "reference objects",
    Role.REFERENCES.value: "reference boxes",
}


@dataclass(frozen=True)
class Health:
    """The state of the inputs at one time."""

    faults: tuple[Explanation, ...] = ()  # the likeliest cause first
    warnings: tuple[str, ...] = ()
    awaited: str = ""  # what has not started yet, and is not late yet


class Watchdog:
    """Runs on steady time of receipt."""

    def __init__(self, now: float, has_images: bool = True) -> None:
        """`has_images` is what is assumed until the first report says."""
        self._started, self._has_images = now, has_images
        self._report: QualityReport | None = None
        self._reported_at = self._reached_at = now
        self._has_detected = False
        self._image: ImageHealth | None = None
        self._images = TopicMonitor(Role.IMAGE, "", now)
        self._new_picture_at = self._clear_picture_at = now

    def add_report(self, report: QualityReport, now: float) -> None:
        """Note a sign of life of the quality stage, with what it says of its own inputs."""
        self._report, self._reported_at = report, now
        self._has_images = report.has_images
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
        camera_fault = self._camera_fault(now) if self._has_images else None
        faults = [camera_fault]
        warnings: list[Explanation | None] = []
        if is_late(silence, HEARTBEAT if report else 0.0):
            faults.append(Cause.INPUT_SILENT.given(name="quality node", seconds=silence))
        elif report:
            faults, warnings = self._reported(report, camera_fault, now)
        return Health(tuple(filter(None, faults)), tuple(each.sentence for each in warnings if each), self._awaited())

    def _reported(
        self, report: QualityReport, camera_fault: Explanation | None, now: float
    ) -> tuple[list[Explanation | None], list[Explanation | None]]:
        """The faults, the camera's first, and the warnings, by what the quality stage says of its inputs."""
        since_report = min(now - self._reported_at, HEARTBEAT)  # a longer silence is the quality node's own
        troubles = [(each, _trouble(each, since_report)) for each in report.inputs]
        of_references = [trouble for each, trouble in troubles if each.role in RANGE_ROLES]
        faults, warnings = [camera_fault], list[Explanation | None]()
        for each, trouble in troubles:
            if each.role == Role.IMAGE:
                if each.problem or not faults[0]:
                    faults[0] = trouble  # it says more than our own view of the camera
            elif each.role == Role.MOTION:
                # Unless the range sensors tell the motion, a turn, reversing and whatever crosses would limit nothing.
                (faults if report.speed is None else warnings).append(trouble)
            elif each.role in RANGE_ROLES and not all(of_references):
                warnings.append(trouble)
            else:
                faults.append(trouble)
        has_own_tracks = any(each.role == Role.DETECTIONS_3D for each in report.inputs)
        if not of_references and not has_own_tracks and is_late(now - self._started):
            faults.append(Cause.NO_REFERENCE.given())
        # A radar may get nothing back from an open road, but a LiDAR always has the road itself.
        has_lidar = any(each.role == Role.LIDAR and not trouble for each, trouble in troubles)
        if has_lidar and not any(faults) and not report.unassured and is_late(now - self._reached_at):
            faults.append(Cause.LIDAR_BLIND.given())
        if report.calibration_fault:
            faults.append(Cause.MISCALIBRATED.given(detail=report.calibration_fault))
        return faults, warnings

    def _camera_fault(self, now: float) -> Explanation | None:
        images = self._images.health(now)
        if images.is_silent():
            return Cause.CAMERA_SILENT.given(seconds=images.age)
        if self._image and self._image.blank and is_late(now - self._clear_picture_at, images.period):
            return Cause.CAMERA_BLIND.given()
        if self._image and self._image.repeated and is_late(now - self._new_picture_at, images.period):
            return Cause.CAMERA_FROZEN.given(seconds=now - self._new_picture_at)
        return None

    def _awaited(self) -> str:
        if self._image is None and self._has_images:
            return "the camera"
        if self._report is None:
            return "the quality node"
        return "" if self._has_detected else "the detector"


def _trouble(health: InputHealth, since_report: float) -> Explanation | None:
    """Why an input is of no use; None if it is."""
    name = " ".join(filter(None, [NAMES.get(health.role, health.role), health.topic]))
    if health.problem:
        return Cause.INPUT_UNUSABLE.given(name=name, detail=health.problem)
    if health.is_silent(after=since_report):
        return Cause.INPUT_SILENT.given(name=name, seconds=health.age + since_report)
    return None
