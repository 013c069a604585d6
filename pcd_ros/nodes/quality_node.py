"""Detections and range sensors in; samples and each camera's overlay out."""

from __future__ import annotations

import math
import time
from collections import defaultdict
from contextlib import suppress
from functools import partial

from pcd_ros.messages import Packet, seconds_of
from pcd_ros.nodes.hang_timer import COMPILING
from pcd_ros.nodes.inputs import Inputs
from pcd_ros.nodes.shell import Shell
from pcd_ros.outputs import diagnostics, pack, topics, unpack
from pcd_ros.outputs.scenes import RecentFrames
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.headers import UNREADABLE
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.topics import Selection
from pcd_ros.sensors.types import Detections, Frame, Role
from pcd_ros.sensors.video import is_video
from pcd_ros.steps import POLL_RATE, QualityStep, load_quality_stage

# Images may be late because the computer is busy, so a silent camera is looked at seldom, and not at once.
FIRST_PROBE, PROBE_PERIOD = 1.0, 5.0  # s


class QualityNode(Shell):
    """Reads a camera's images only while somebody watches its overlay, or to learn why they cannot be used."""

    LOAD_TIME = COMPILING

    def load(self) -> None:
        load_quality_stage()

    def start(self) -> None:
        self._overlays: dict[str, str] = {}  # by image topic, as are the next three
        self._frames: defaultdict[str, RecentFrames] = defaultdict(RecentFrames)
        self._probe_at: dict[str, float] = {}
        self._refusals: dict[str, str] = {}
        self._images = Intake(self.settings)  # its own, as it sees too few images to judge their rate
        self._followed: set[str] = set()
        self._ghosts = diagnostics.GhostRate()
        self.offer(topics.SAMPLES)
        self.offer(topics.OVERLAY)
        self._inputs = Inputs(self, self._reads, self._on_packet, self._on_selection)
        self._step = QualityStep(self.settings, time.monotonic(), self.resolve_topic_name)
        self.follow(topics.IMAGE_HEALTH, self._on_image_health)
        self.every(1 / POLL_RATE, lambda: self._publish(self._step.poll(time.monotonic())))
        self.diagnose(self._components)

    def _reads(self, topic: str, role: Role) -> bool:
        return role is not Role.IMAGE or self._is_probed(topic) or self._is_watched(topic)

    def _is_probed(self, image: str) -> bool:
        return time.monotonic() >= self._probe_at.get(image, math.inf)

    def _is_watched(self, image: str) -> bool:
        return image in self._overlays and self.wanted(self._overlays[image])

    def _on_selection(self, selection: Selection) -> None:
        cameras = selection.cameras
        self._step.expect(selection)
        self._inputs.intake.expect(self._step.cameras.values())
        self._overlays = {each.image: topics.of_camera(topics.OVERLAY, each, cameras) for each in cameras if each.image}
        for topic in self._overlays.values():
            self.offer(topic)
        for topic in self._step.own_detections.keys() - self._followed:
            self.follow(topic, partial(self._on_packet, Role.DETECTIONS), topics.TYPES[topics.DETECTIONS])
            self._followed.add(topic)

    def _on_image_health(self, packet: Packet, now: float) -> None:
        health = unpack.image_health_of(packet.message)
        self._inputs.intake.observe(health.camera, health)
        self._probe_at.pop(health.camera, None)
        self._refusals.pop(health.camera, None)
        self._publish(self._step.receive(health.camera, health, now))

    def _on_packet(self, role: Role, packet: Packet, now: float) -> None:
        if role is Role.IMAGE:
            self._on_image(packet, now)
            return
        intake = self._inputs.intake
        data = intake.decode(role, packet)
        self._step.learn(intake.problems | self._refusals, intake.faults)
        if data is not None:
            for camera in self._step.cameras.values():
                if isinstance(data, Detections) and camera.detections == packet.topic:
                    self._frames[camera.image].add_detections(data)
            self._publish(self._step.receive(packet.topic, data, now))

    def _on_image(self, packet: Packet, now: float) -> None:
        topic, decode = packet.topic, partial(self._images.decode, Role.IMAGE, packet)
        if self._is_probed(topic):
            decode()
            self._probe_at[topic], self._refusals[topic] = now + PROBE_PERIOD, self._images.problems.get(topic, "")
        elif is_video(packet):  # each frame builds on the one before
            if isinstance(frame := decode(), Frame):
                self._frames[topic].add_image(frame.stamp, packet.message, lambda: frame)
        else:
            with suppress(*UNREADABLE):
                self._frames[topic].add_image(seconds_of(packet.message.header.stamp), packet.message, decode)

    def _publish(self, reports: list[QualityReport]) -> None:
        for report in reports:
            self.send(topics.SAMPLES, pack.report_message(report, self.settings.base_frame))
            self._ghosts.add(report, time.monotonic())
            if any(each.topic == report.camera and each.is_silent() for each in report.inputs):
                self._probe_at.setdefault(report.camera, time.monotonic() + FIRST_PROBE)
            if not self._is_watched(report.camera):
                self._frames.pop(report.camera, None)
            elif overlay := self._frames[report.camera].overlay_of(report):
                self.send(self._overlays[report.camera], overlay)

    def _components(self) -> dict[str, diagnostics.Component]:
        skipped = self._inputs.intake.skipped + self._step.skipped
        inputs = self._inputs.component({}, skipped, self._step.warnings.items())
        return {"inputs": inputs} | self._ghosts.components(time.monotonic())
