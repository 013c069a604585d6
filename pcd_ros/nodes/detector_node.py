"""Every camera's images in; detections and image statistics out."""

from __future__ import annotations

import math
import time
from concurrent.futures import ThreadPoolExecutor

from pcd_ros.detector.stage import DetectorStage
from pcd_ros.messages import Packet
from pcd_ros.nodes.hang_timer import COMPILING
from pcd_ros.nodes.inputs import Inputs
from pcd_ros.nodes.shell import Shell
from pcd_ros.nodes.turns import Turns
from pcd_ros.outputs import diagnostics, pack, topics
from pcd_ros.sensors.topics import Selection
from pcd_ros.sensors.types import Role
from pcd_ros.steps import CameraStep, Shot, needs_detector

SLOWEST_INFERENCE = 30.0  # s; far more than a frame that is of any use takes


class DetectorNode(Shell):
    """Inference has a thread of its own, so that it never holds up the image statistics."""

    LOAD_TIME = COMPILING
    _answer_due = math.inf  # steady time, for the frame that is being worked on

    def load(self) -> None:
        self._stage = DetectorStage(self.settings) if needs_detector(self.settings) else None

    def start(self) -> None:
        self._step = CameraStep(self.settings, self._stage.identity if self._stage else "")
        self._turns: Turns[tuple[str, Shot]] = Turns()
        self._answer_on: dict[str, str] = {}  # by camera
        self._askew: dict[str, float] = {}  # rad between each camera's axis and the direction of travel
        self.offer(topics.IMAGE_HEALTH)
        if self._stage:
            self.offer(topics.DETECTIONS)
            self.follow(topics.SAMPLES, self._on_report)
            self._inference = self.while_active.enter_context(ThreadPoolExecutor(1)).submit(self._detect, self._stage)
            self.while_active.callback(self._turns.close)
        self._inputs = Inputs(self, lambda _, role: role in CameraStep.ROLES, self._on_packet, self._on_selection)
        self.diagnose(self._components)

    def is_stuck(self) -> bool:
        return time.monotonic() > self._answer_due

    def _on_selection(self, selection: Selection) -> None:
        cameras = selection.cameras
        self._step.expect(cameras)
        self._inputs.intake.expect(cameras)
        self._answer_on = {c.name: topics.of_camera(topics.DETECTIONS, c, cameras) for c in cameras if not c.detections}
        for topic in self._answer_on.values():
            self.offer(topic)
        self._askew.clear()
        self._turns.lead(next(iter(self._answer_on), ""))

    def _on_report(self, packet: Packet, now: float) -> None:
        """The camera that looks most nearly where the vehicle goes comes first: in reverse, the rear one."""
        if len(self._answer_on) > 1 and (report := packet.message).camera in self._answer_on:
            right, left = report.field_of_view
            if right != left:
                axis = right + (left - right) % math.tau / 2
                self._askew[report.camera] = abs(math.remainder(axis - report.course, math.tau))
                self._turns.lead(min(self._askew, key=self._askew.__getitem__))

    def _on_packet(self, role: Role, packet: Packet, now: float) -> None:
        if shot := self._step.receive(packet, self._inputs.intake.decode(role, packet)):
            self.send(topics.IMAGE_HEALTH, pack.image_health_message(shot.health, shot.header))
            if topic := self._answer_on.get(shot.camera.name):
                if self._inference.done():
                    self._inference.result()  # a failure in inference ends the node, which is then respawned
                self._turns.put(shot.camera.name, (topic, shot))

    def _detect(self, stage: DetectorStage) -> None:
        # TensorRT builds another engine for a frame of another size.
        patience = COMPILING if stage.provider == "tensorrt" else SLOWEST_INFERENCE
        while work := self._turns.take():
            topic, shot = work
            self._answer_due = time.monotonic() + patience
            self.send(topic, pack.detections_message(stage.detect(shot.frame, shot.view), shot.header))
            self._answer_due = math.inf

    def _components(self) -> dict[str, diagnostics.Component]:
        values: dict[str, object] = {"detector": ", ".join(filter(None, self.settings.inputs.detections))}
        if self._stage:
            values = {"detector": self._stage.identity, "provider": self._stage.provider}
            values |= {f"{step} (ms)": f"{ms:.1f}" for step, ms in dict(self._stage.timing_ms).items()}
            values |= {f"passed over: {camera}": count for camera, count in self._turns.passed_over.items()}
        return {"inputs": self._inputs.component(values, self._inputs.intake.skipped)}
