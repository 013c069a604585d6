"""Several cameras through one quality stage each, until the stage itself takes several."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pcd_ros.samples import Samples
from pcd_ros.scoring import stage
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.types import CameraTopics, Detections, ImageHealth, Role
from pcd_ros.settings import Settings


class QualityStage:
    def __init__(self, settings: Settings, now: float) -> None:
        self._settings, self._started = settings, now
        self._stages: dict[str, stage.QualityStage] = {}
        self._shared: dict[str, Any] = {}
        self._models: dict[str, Camera] = {}

    @property
    def skipped(self) -> Counter[str]:
        return sum((each.skipped for each in self._stages.values()), Counter())

    def expect(self, roles: dict[str, Role], cameras: Sequence[CameraTopics]) -> None:
        self._cameras = {camera.name: camera for camera in cameras or [CameraTopics()]}
        self._owner = {topic: name for name, camera in self._cameras.items() for topic in vars(camera).values()}
        known = self._stages
        self._stages = {n: known.get(n) or stage.QualityStage(self._settings, self._started) for n in self._cameras}
        for name, each in self._stages.items():
            each.expect({topic: role for topic, role in roles.items() if self._owner.get(topic, name) == name})
            for topic, data in self._shared.items() if name not in known else ():
                each.receive(topic, data, self._started)

    def receive(self, topic: str, data: Any, now: float) -> None:
        if getattr(data, "static", False):
            self._shared[topic] = data
        for name, each in self._stages.items():
            if self._owner.get(topic, name) == name:
                if isinstance(data, Camera):
                    self._models[name] = data
                if isinstance(data, Detections) and not self._cameras[name].image and name in self._models:
                    size = self._models[name].width, self._models[name].height
                    each.receive(name, ImageHealth(data.stamp, data.frame_id, *size, 0.5, 0.2, 0.1, False), now)
                each.receive(topic, data, now)

    def poll(self, now: float) -> list[QualityReport]:
        return [self._named(report, name) for name, each in self._stages.items() for report in each.poll(now)]

    def finish(self, now: float) -> list[QualityReport]:
        return [self._named(report, name) for name, each in self._stages.items() for report in each.finish(now)]

    def _named(self, report: QualityReport, name: str) -> QualityReport:
        def of(samples: Samples) -> Samples:
            track = samples.track + 10**6 * list(self._cameras).index(name)
            return replace(samples, camera=np.full(len(samples), name), track=track)

        parts = {"samples": of(report.samples), "provisional": of(report.provisional)}
        has_images = bool(self._cameras[name].image or not name)
        return replace(report, camera=name, cameras=tuple(self._cameras), has_images=has_images, **parts)  # type: ignore[arg-type]
