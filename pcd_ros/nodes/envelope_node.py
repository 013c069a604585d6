"""Samples and image statistics in; the safety envelope out, from its own timer."""

from __future__ import annotations

import time
from dataclasses import replace
from datetime import datetime
from typing import Any

from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from pcd_ros.envelope.profile import save_profile
from pcd_ros.envelope.types import Status
from pcd_ros.errors import InputError, one_line
from pcd_ros.messages import Packet
from pcd_ros.nodes import wire
from pcd_ros.nodes.memory import ORDERS, Memory
from pcd_ros.nodes.shell import Shell
from pcd_ros.nodes.stand_in import StandIn
from pcd_ros.outputs import topics, unpack
from pcd_ros.outputs.ticks import EnvelopeOutputs
from pcd_ros.places import permitted, ros_home
from pcd_ros.settings import Settings
from pcd_ros.steps import EnvelopeStep


class EnvelopeNode(Shell):
    """Keeps its evidence while it is inactive, and loses it on clean-up."""

    def load(self) -> None:
        self._home = ros_home() / "pcd_ros" / self.get_namespace().lstrip("/")
        self._memory = Memory(self._home / f"memory-{self.context.get_domain_id()}.json", self.settings)
        settings, self._warnings = self.settings, []
        if self._memory.lost and settings.envelope.profile:
            self._warnings.append("the profile is set aside: what was known against it before this start was not kept")
            settings = settings.model_copy(update={"envelope": settings.envelope.model_copy(update={"profile": ""})})
        self._step = EnvelopeStep(settings, time.monotonic())
        self._stage = self._step.stage
        self._outputs = EnvelopeOutputs(self._stage, self.get_fully_qualified_name(), self.settings.base_frame)
        self._orders: dict[str, Any] = {}
        self._inherited: list[str] = []
        if "stage" in self._memory.recalled:
            self._stage.recall(self._memory.recalled["stage"])
        if orders := self._memory.recalled.get(ORDERS):
            self._inherit(orders["required_classes"])

    def unload(self, for_good: bool) -> None:
        self._memory.close({"stage": self._stage.memory()} if for_good else self._to_remember())

    def start(self) -> None:
        self._status: Status | None = None
        for topic in EnvelopeOutputs.TOPICS:
            self.offer(topic, wire.ENVELOPE if topic == topics.ENVELOPE else wire.RELIABLE)
        self.follow(topics.SAMPLES, lambda packet, now: self._step.receive(unpack.report_of(packet.message), now))
        self.follow(topics.IMAGE_HEALTH, self._on_image_health)
        self._stand_in = StandIn(self)
        self.every(1 / topics.ENVELOPE_RATE, self._tick)
        self.serve(Trigger, "save_profile", self._on_save_profile)

    def change(self, settings: Settings) -> None:
        super().change(settings)
        self._stage.require(settings.required_classes)
        self._orders, self._inherited = {"required_classes": list(settings.required_classes)}, []

    def _inherit(self, required: list[str]) -> None:
        """Whoever set the required classes does not know of the respawn, and counts on them still."""
        configured = self.settings.required()
        self.set_parameters([Parameter("required_classes", Parameter.Type.STRING_ARRAY, required)])
        self.change(self.settings.model_copy(update={"required_classes": tuple(required)}))
        if set(configured) - set(self.settings.required()):
            now, meant = (", ".join(each) for each in (self.settings.required(), configured))
            self._inherited = [f"the required classes are still {now}, as set before a respawn, and not {meant}"]

    def _to_remember(self) -> dict[str, Any]:
        return {"stage": self._stage.memory(), ORDERS: self._orders}

    def _on_image_health(self, packet: Packet, now: float) -> None:
        self._step.receive(unpack.image_health_of(packet.message), now)

    def _tick(self) -> None:
        envelope = self._stage.update(time.monotonic())
        unkept = [f"a respawn would lose what is known: {self._memory.problem}"] if self._memory.problem else []
        ours = *self._warnings, *self._inherited, *unkept, *self._stand_in.tick()
        envelope = replace(envelope, warnings=(*envelope.warnings, *ours))
        for topic, message in self._outputs.messages(envelope, self.ros_time(), self.wanted):
            self.send(topic, message)
        self._memory.keep(self._to_remember())
        if envelope.status != self._status:
            self._status = envelope.status
            self.get_logger().info(f"{envelope.status.name}, {envelope.assured_range:.0f} m: {envelope.reason}")

    def _on_save_profile(self, _: Any, response: Any) -> Any:
        """Each call writes a new file: a caller can neither choose the place nor overwrite a profile in use."""
        path = permitted(self._home) / f"profile-{datetime.now():%Y%m%d-%H%M%S-%f}.yaml"
        try:
            save_profile(self._stage.profile(), path)
            response.success, response.message = True, str(path)
        except (InputError, OSError) as error:
            response.message = one_line(error)
        return response
