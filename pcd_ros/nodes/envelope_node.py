"""Samples and image statistics in; the safety envelope out, from its own timer."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from rclpy.parameter import Parameter
from rclpy.task import Future
from std_srvs.srv import Trigger

from pcd_ros.envelope.profile import Profile, save_profile
from pcd_ros.envelope.types import Status
from pcd_ros.messages import Packet
from pcd_ros.nodes import wire
from pcd_ros.nodes.fork import Fork
from pcd_ros.nodes.journal import Journal, dated
from pcd_ros.nodes.memory import DRIVE, LAST_DRIVE, ORDERS, Memory
from pcd_ros.nodes.shell import Shell
from pcd_ros.nodes.stand_in import StandIn
from pcd_ros.outputs import topics, unpack
from pcd_ros.outputs.ticks import EnvelopeOutputs
from pcd_ros.places import permitted, ros_home
from pcd_ros.settings import Settings
from pcd_ros.steps import EnvelopeStep


class EnvelopeNode(Shell):
    """Keeps its evidence while it is inactive and through a respawn. A clean-up or a stop ends the drive."""

    def load(self) -> None:
        self._home = ros_home() / "pcd_ros" / self.get_namespace().lstrip("/")
        self._memory = Memory(self._home / f"memory-{self.context.get_domain_id()}.json", self.settings)
        recalled, growing = self._memory.recalled, self.settings.envelope.growing_profile
        new_drive = dated(permitted(self._home / "drives") / "drive.yaml")
        self._drive = Path(growing or recalled.get(DRIVE) or new_drive).resolve()
        self._journal = Journal(self._drive, self.settings, is_growing=bool(growing))
        if self.settings.envelope.profile and self._memory.last_drive and not self.get_parameter("use_sim_time").value:
            self._journal.take_up_failure(self._memory.last_drive)
        settings, earlier, self._set_aside = self.settings, self._journal.earlier, False
        if self._memory.lost and (settings.envelope.profile or not earlier.empty):
            settings = settings.model_copy(update={"envelope": settings.envelope.model_copy(update={"profile": ""})})
            earlier, self._set_aside = Profile(), True
        self._step = EnvelopeStep(settings, time.monotonic(), earlier)
        self._stage = self._step.stage
        self._outputs = EnvelopeOutputs(self._stage, self.get_fully_qualified_name(), self.settings.base_frame)
        self._orders: dict[str, Any] = {}
        self._inherited = ""
        if "stage" in recalled:
            self._stage.recall(recalled["stage"])
        if orders := recalled.get(ORDERS):
            self._inherit(orders["required_classes"])

    def unload(self, for_good: bool) -> None:
        self._memory.close(self._to_outlast_the_drive() if for_good else self._to_remember())
        self._journal.close(self._measured, time.monotonic())
        for warning in self._journal.warnings(time.monotonic()):
            self.get_logger().warning(warning)

    def start(self) -> None:
        self._status: Status | None = None
        self._saving: tuple[Fork, Future] | None = None
        for topic in EnvelopeOutputs.TOPICS:
            self.offer(topic, wire.ENVELOPE if topic == topics.ENVELOPE else wire.RELIABLE)
        self.follow(topics.SAMPLES, self._on_report)
        self.follow(topics.IMAGE_HEALTH, self._on_image_health)
        self._stand_in = StandIn(self)
        self.every(1 / topics.ENVELOPE_RATE, self._tick)
        self.serve(Trigger, "save_profile", self._on_save_profile)

    def change(self, settings: Settings) -> None:
        super().change(settings)
        self._stage.require(settings.required_classes)
        self._orders, self._inherited = {"required_classes": list(settings.required_classes)}, ""

    def _inherit(self, required: list[str]) -> None:
        """Whoever set the required classes does not know of the respawn, and counts on them still."""
        configured = self.settings.required()
        self.set_parameters([Parameter("required_classes", Parameter.Type.STRING_ARRAY, required)])
        self.change(self.settings.model_copy(update={"required_classes": tuple(required)}))
        if set(configured) - set(self.settings.required()):
            now, meant = (", ".join(each) for each in (self.settings.required(), configured))
            self._inherited = f"the required classes are still {now}, as set before a respawn, and not {meant}"

    def _to_remember(self) -> dict[str, Any]:
        return self._to_outlast_the_drive() | {DRIVE: str(self._drive), ORDERS: self._orders}

    def _to_outlast_the_drive(self) -> dict[str, Any]:
        return {"stage": self._stage.memory(), LAST_DRIVE: str(self._drive)}

    def _measured(self, since: float) -> Profile:
        return self._stage.profile(alone=True, since=since)

    def _on_report(self, packet: Packet, now: float) -> None:
        report = unpack.report_of(packet.message)
        self._step.receive(report, now)
        if len(report.samples):
            self._journal.note_news()

    def _on_image_health(self, packet: Packet, now: float) -> None:
        self._step.receive(unpack.image_health_of(packet.message), now)

    def _tick(self) -> None:
        now = time.monotonic()
        envelope = self._stage.update(now)
        envelope = replace(envelope, warnings=(*envelope.warnings, *self._stand_in.tick(), *self._warnings(now)))
        for topic, message in self._outputs.messages(envelope, self.ros_time(), self.wanted):
            self.send(topic, message)
        self._memory.keep(self._to_remember())
        self._journal.keep(self._measured, now)
        if self._saving and (outcome := self._saving[0].outcome()):
            self._saving[1].set_result(outcome)
            self._saving = None
        if envelope.status != self._status:
            self._status = envelope.status
            self.get_logger().info(f"{envelope.status.name}, {envelope.assured_range:.0f} m: {envelope.reason}")

    def _warnings(self, now: float) -> Iterator[str]:
        if self._set_aside:
            yield "the profile is set aside: what was known against it before this start was not kept"
        if self._inherited:
            yield self._inherited
        if self._memory.problem:
            yield f"a respawn would lose what is known: {self._memory.problem}"
        yield from self._journal.warnings(now)

    async def _on_save_profile(self, _: Any, response: Any) -> Any:
        """Each call writes a new file: a caller can neither choose the place nor overwrite a profile in use."""

        def save() -> str:
            path = dated(permitted(self._home) / "profile.yaml")
            save_profile(self._stage.profile(), path)
            return str(path)

        saved: Any = Future()
        self._saving = Fork(save), saved
        response.success, response.message = await saved
        return response
