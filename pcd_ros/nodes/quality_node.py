"""Detections and range sensors in; samples and the overlay out."""

from __future__ import annotations

import time
from dataclasses import replace

from pcd_ros.messages import Packet
from pcd_ros.nodes.inputs import Inputs
from pcd_ros.nodes.shell import Shell
from pcd_ros.outputs import diagnostics, pack, topics, unpack
from pcd_ros.outputs.scenes import RecentFrames
from pcd_ros.reference.health import OVERDUE
from pcd_ros.scoring.stage import QualityStage
from pcd_ros.scoring.types import InputHealth, QualityReport
from pcd_ros.sensors.types import Detections, Frame, Role

POLL_PERIOD = 0.05  # s: twice the heartbeat's rate, so that no beat is a whole period late
OVERLAY_CHECK_PERIOD = 0.5  # s


class QualityNode(Shell):
    """Reads images only while somebody watches the overlay."""

    def start(self) -> None:
        self._stage = QualityStage(self.settings, time.monotonic())
        self._frames = RecentFrames()
        self.offer(topics.SAMPLES)
        self.offer(topics.OVERLAY)
        self._inputs = Inputs(self, set(Role) - {Role.IMAGE}, self._on_packet, self._on_inputs_changed)
        self._on_inputs_changed()
        self.follow(topics.IMAGE_HEALTH, self._on_image_health)
        if not self.settings.inputs.detections:
            self.follow(topics.DETECTIONS, lambda packet, now: self._on_packet(Role.DETECTIONS, packet, now))
        self.every(POLL_PERIOD, lambda: self._publish(time.monotonic()))
        self.every(OVERLAY_CHECK_PERIOD, self._check_overlay)
        self.diagnose(self._components)

    def _on_inputs_changed(self) -> None:
        own = {} if self.settings.inputs.detections else {self.resolve_topic_name(topics.DETECTIONS): Role.DETECTIONS}
        self._stage.expect(self._inputs.roles | own)

    def _on_image_health(self, packet: Packet, now: float) -> None:
        topic = next((topic for topic, role in self._inputs.roles.items() if role is Role.IMAGE), "")
        self._stage.receive(topic, unpack.image_health_of(packet.message), now)

    def _on_packet(self, role: Role, packet: Packet, now: float) -> None:
        if role is Role.IMAGE:
            self._frames.add_image(packet)
            return
        data = self._inputs.intake.decode(role, packet)
        if data is not None and not isinstance(data, Frame):
            if isinstance(data, Detections):
                self._frames.add_detections(data)
            self._stage.receive(packet.topic, data, now)
            self._publish(now)

    def _publish(self, now: float) -> None:
        for report in self._stage.poll(now):
            self.send(topics.SAMPLES, pack.report_message(self._explained(report), self.settings.base_frame))
            if scene := self._frames.scene_of(report):
                self.send(topics.OVERLAY, pack.overlay_message(scene.draw(), scene.image.message.header))

    def _explained(self, report: QualityReport) -> QualityReport:
        """The report with what only the node knows: why an input was not found, or why a silent one is of no use."""
        undecodable = self._inputs.intake.problems
        inputs = [InputHealth(role.value, "", 0.0, 0.0, problem) for role, problem in self._inputs.problems.items()]
        for each in report.inputs:
            overdue = each.topic in undecodable and each.age > each.period + OVERDUE
            inputs.append(replace(each, problem=undecodable[each.topic]) if overdue else each)
        return replace(report, inputs=tuple(inputs))

    def _check_overlay(self) -> None:
        (self._inputs.subscribed.add if self.wanted(topics.OVERLAY) else self._inputs.subscribed.discard)(Role.IMAGE)

    def _components(self) -> dict[str, diagnostics.Component]:
        skipped: dict[str, object] = {f"skipped: {cause}": count for cause, count in self._stage.skipped.items()}
        return {"inputs": self._inputs.component(skipped)}
