"""Images in; detections and image statistics out."""

from __future__ import annotations

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from pcd_ros.detector.stage import DetectorStage
from pcd_ros.messages import Packet
from pcd_ros.nodes.inputs import Inputs
from pcd_ros.nodes.shell import Shell
from pcd_ros.outputs import diagnostics, pack, topics
from pcd_ros.sensors.image_health import ImageMonitor
from pcd_ros.sensors.types import Frame, Role


class DetectorNode(Shell):
    """Inference has a thread of its own, so that it never holds up the image statistics."""

    def load(self) -> None:
        self._stage = None if self.settings.inputs.detections else DetectorStage(self.settings)
        self._identity = self._stage.identity if self._stage else self.settings.inputs.detections[0]

    def start(self) -> None:
        self._monitor = ImageMonitor(self._identity)
        self._newest: deque[tuple[Frame, Any]] = deque(maxlen=1)
        self._geometry: deque[Any] = deque(maxlen=100)  # for the inference thread, which alone touches the stage
        self._job: Future[None] | None = None
        self.offer(topics.IMAGE_HEALTH)
        if self._stage:
            self.offer(topics.DETECTIONS)
        self._worker = self.while_active.enter_context(ThreadPoolExecutor(1, "inference"))
        self.while_active.callback(self._newest.clear)
        self._inputs = Inputs(self, (Role.IMAGE, Role.CAMERA_INFO, Role.TF_STATIC), self._on_packet)
        self.diagnose(self._components)

    def _on_packet(self, role: Role, packet: Packet, now: float) -> None:
        data = self._inputs.intake.decode(role, packet)
        if isinstance(data, Frame):
            head = pack.image_header(packet.message, data.stamp)
            self.send(topics.IMAGE_HEALTH, pack.image_health_message(self._monitor.measure(data), head))
            if self._stage:
                self._newest.append((data, head))
                self._wake_worker(self._stage)
        elif data is not None:
            self._geometry.append(data)

    def _wake_worker(self, stage: DetectorStage) -> None:
        if self._job and self._job.done():
            self._job.result()  # a failure in inference ends the node, which is then respawned
            self._job = None
        self._job = self._job or self._worker.submit(self._detect, stage)

    def _detect(self, stage: DetectorStage) -> None:
        while self._newest:
            frame, head = self._newest.pop()
            while self._geometry:
                stage.receive(self._geometry.popleft())
            self.send(topics.DETECTIONS, pack.detections_message(stage.detect(frame), head))

    def _components(self) -> dict[str, diagnostics.Component]:
        values: dict[str, object] = {"detector": self._identity}
        if self._stage:
            values["provider"] = self._stage.provider
            values |= {f"{step} (ms)": f"{ms:.1f}" for step, ms in dict(self._stage.timing_ms).items()}
        return {"inputs": self._inputs.component(values)}
