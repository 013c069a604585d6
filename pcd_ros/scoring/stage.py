"""The quality stage: detections and a reference in, samples and the health of every input out."""

from __future__ import annotations

import itertools
import math
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.reference.calibration import Calibration
from pcd_ros.reference.health import Pulses
from pcd_ros.reference.history import SPAN, History
from pcd_ros.reference.rig import Rig
from pcd_ros.reference.sources import Sources
from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.scoring.types import InputHealth, QualityReport
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.clocks import JUMP, ClockAligner
from pcd_ros.sensors.types import (
    CameraTopics,
    Cloud,
    Detections,
    ImageHealth,
    ImageReferences,
    Links,
    Motion,
    Objects,
    RadarReturns,
    Role,
)
from pcd_ros.settings import Settings

HEARTBEAT = 0.095  # s; a little under the period of the timers that poll
LONGEST_WAIT = 3.0  # s for the data of a range sensor that is working, but late
STARTING = 1.0  # s after the first image in which CameraInfo and tf may still be on their way
OUT_OF_STEP = 5  # frames in a row without range data of their time, before that is a fault
ROLES = {
    ImageHealth: Role.IMAGE,
    Cloud: Role.LIDAR,
    RadarReturns: Role.RADAR,
    Motion: Role.MOTION,
    Detections: Role.DETECTIONS,
    Objects: Role.OBJECTS,
    ImageReferences: Role.REFERENCES,
}
Watched = ImageHealth | Cloud | RadarReturns | Motion | Detections | Objects | ImageReferences


class QualityStage:
    """`now` is steady time of receipt. The stage reads no clock, so the same calls give the same reports."""

    def __init__(self, settings: Settings, now: float) -> None:
        self._settings = settings
        self._rig, self._pulses, self._clocks = Rig(settings.base_frame), Pulses(now), ClockAligner()
        self._ids = itertools.count(1)
        self._skipped: Counter[str] = Counter()
        self._first_epoch = int(now * 1000) % 2**30  # differs after a respawn
        self._reported_at = -math.inf
        self._first_image_at = math.inf
        self._latency = 0.0
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._sources = self._new_sources()
        self._calibration = Calibration()
        self._images: History[float] = History()  # when each was received
        self._image_at = -math.inf
        self._waiting: deque[tuple[float, Detections]] = deque()
        self._detected = -math.inf  # the stamp of the latest detections
        self._provisional = NO_SAMPLES
        self._uncovered = 0

    def _new_sources(self) -> Sources:
        return Sources(self._settings, self._rig, self._pulses, self._ids, self._skipped)

    @property
    def skipped(self) -> Counter[str]:
        """What could not be used, by cause."""
        return self._skipped + self._clocks.skipped

    def expect(self, roles: dict[str, Role], cameras: Sequence[CameraTopics] = ()) -> None:
        """Name the topics in use, so that one which never delivers is missed."""
        self._pulses.expect(roles)

    def receive(self, topic: str, data: Watched | Camera | Links, now: float) -> None:
        """Take in one decoded message."""
        if isinstance(data, Camera):
            self._rig.camera = data
        elif isinstance(data, Links):
            self._rig.tree.add(data)
        else:
            pulse = self._pulses.of(topic, ROLES[type(data)])
            try:
                if self._use(topic, data, now):
                    pulse.beat(now)
            except InputError as error:
                pulse.problem = str(error)
                self._skipped[f"{topic}: {error}"] += 1

    def poll(self, now: float) -> list[QualityReport]:
        """A report for each frame that the reference now covers or never will, or else a heartbeat if one is due."""
        reports = []
        while self._waiting:
            received, detections = self._waiting[0]
            expected = any(pulse.alive(now) or not pulse.heard for pulse in self._sources.inputs())
            if expected and not self._sources.covers(detections.stamp) and now - received < LONGEST_WAIT:
                break
            self._waiting.popleft()
            reports.append(self._judge(detections, now))
        if not reports and now - self._reported_at >= HEARTBEAT:
            reports.append(self._report(max(self._images.latest, 0.0), now))
        return reports

    def finish(self, now: float) -> list[QualityReport]:
        """The reports of the frames that still wait, at the end of a recording."""
        waiting, self._waiting = self._waiting, deque()
        reports = [self._judge(detections, now) for _, detections in waiting]
        if len(held := self._calibration.release()):
            reports.append(replace(self._report(self._detected, now), samples=self._dated(held, now)))
        return reports

    def _use(self, topic: str, data: Watched, now: float) -> bool:
        """Whether the message shows that its sensor works."""
        if isinstance(data, ImageHealth):
            return self._use_image(data, now)
        if isinstance(data, Detections):
            return self._use_detections(topic, data, now)
        if isinstance(data, ImageReferences):
            self._sources.add_boxes(data)
        elif (stamp := self._clocks.align(topic, data.stamp, now)) is not None:
            self._sources.add(topic, data, stamp, now)
        elif self._rig.image:  # before the first image no stamp can be placed, through no fault of the sensor
            return False
        return True

    def _use_image(self, image: ImageHealth, now: float) -> bool:
        jumps, before = self._clocks.jumps, self._rig.image
        if not self._clocks.observe_camera(image.stamp, now):
            return False
        if self._clocks.jumps != jumps:
            self._rig.tree.forget_moving()
            self._start_afresh()
        elif before and (before.width, before.height) != (image.width, image.height):
            self._sources = self._new_sources()  # their past is in other pixels
        self._rig.image, self._image_at = image, now
        self._first_image_at = min(self._first_image_at, now)
        self._images.add(image.stamp, now)
        return True

    def _use_detections(self, topic: str, detections: Detections, now: float) -> bool:
        ahead = detections.stamp - self._images.latest
        if self._rig.image and not -SPAN < ahead < now - self._image_at + JUMP:
            if not self._pulses.of(topic, Role.DETECTIONS).alive(now):
                raise InputError(f"its stamps are not those of the images of the last {SPAN:.0f} s")
            self._skipped[f"{topic}: stamp far from the camera's"] += 1
            return False
        if detections.stamp <= self._detected:
            self._skipped[f"{topic}: stamp repeated or out of order"] += 1
            return False
        self._detected = detections.stamp
        if (image_at := self._images.take(detections.stamp)) is not None:
            # A camera that is itself late shows only against the range sensors' stamps.
            self._latency = max(now - image_at, self._sources.latest() - detections.stamp)
        self._waiting.append((now, detections))
        return True

    def _judge(self, detections: Detections, now: float) -> QualityReport:
        scored = self._sources.score(detections)
        self._uncovered = 0 if scored else self._uncovered + 1
        if scored is None:
            self._skipped["frame: no reference at its stamp"] += 1
            return replace(self._report(detections.stamp, now), is_frame=True)
        samples, self._provisional = self._calibration.sift(scored, detections, self._rig.view)
        samples = self._dated(samples, now)
        return replace(
            self._report(detections.stamp, now), samples=samples, references=scored.references, is_frame=True
        )

    def _dated(self, samples: Samples, now: float) -> Samples:
        camera_time = self._images.latest + now - self._image_at if self._rig.image else -math.inf
        return replace(samples, scored_at=np.maximum(samples.time, camera_time))

    def _report(self, stamp: float, now: float) -> QualityReport:
        self._reported_at = now
        detectors = self._pulses.with_roles(Role.DETECTIONS)
        return QualityReport(
            stamp,
            provisional=self._provisional,
            inputs=self._health(now),
            calibration_fault=self._calibration.fault,
            reach=self._sources.reach(now),
            speed=self._sources.speed(self._images.latest),
            field_of_view=self._rig.view.field_of_view if self._rig.view else (0.0, 0.0),
            detector_latency=self._latency,
            detector_period=detectors[0].period if detectors else 0.0,
            epoch=self._first_epoch + self._clocks.jumps,
        )

    def _health(self, now: float) -> tuple[InputHealth, ...]:
        inputs = self._pulses.report(now)
        if self._rig.problem and now - self._first_image_at >= STARTING:
            role = Role.TF if self._rig.camera else Role.CAMERA_INFO
            return (*inputs, InputHealth(role.value, "", 0.0, 0.0, self._rig.problem))
        if self._uncovered >= OUT_OF_STEP:
            late = {pulse.role.value for pulse in self._sources.inputs() if pulse.alive(now)}
            problem = "it has no data at the images' stamps"
            return tuple(
                replace(each, problem=each.problem or problem) if each.role in late else each for each in inputs
            )
        return inputs
