"""A node's sensor inputs: found on the graph, subscribed to, and dropped when the choice changes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection
from typing import Any

from rclpy.qos import DurabilityPolicy

from pcd_ros.messages import Packet
from pcd_ros.nodes import wire
from pcd_ros.nodes.shell import Shell
from pcd_ros.outputs import diagnostics
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.topics import UNUSED, choose_inputs
from pcd_ros.sensors.types import Role
from pcd_ros.settings.inputs import InputSettings

SEARCH_PERIOD = 0.25  # s
QOS = {Role.IMAGE: wire.NEWEST, Role.TF: wire.BUSY_SENSOR, Role.MOTION: wire.BUSY_SENSOR, Role.TF_STATIC: wire.LATCHED}


class Inputs:
    """Keeps a node subscribed to the topics that fill its roles, and hands it each packet."""

    def __init__(
        self,
        node: Shell,
        subscribed: Collection[Role],
        on_packet: Callable[[Role, Packet, float], None],
        on_change: Callable[[], None] = lambda: None,
    ) -> None:
        self.intake = Intake(node.settings)
        self.subscribed = set(subscribed)
        self.roles: dict[str, Role] = {}  # by topic, also those that another node of the chain reads
        self.problems: dict[Role, str] = {}
        self._node, self._on_packet, self._on_change = node, on_packet, on_change
        self._named = self._named_inputs()
        self._received: Counter[str] = Counter()
        self._types: dict[str, str] = {}
        self._subscriptions: dict[tuple[str, Role | None, bool], Any] = {}  # by topic, role and whether latched
        self._first_packets: dict[str, Packet] = {}
        node.while_active.callback(self._subscribe_to, set())
        node.every(SEARCH_PERIOD, self._search)

    def component(self, values: dict[str, object]) -> diagnostics.Component:
        """The diagnostic of the inputs: their problems, their topics, what came, and what was skipped by cause."""
        problems = [problem for role, problem in self.problems.items() if role in self.subscribed]
        refusals = [f"{topic}: {problem}" for topic, problem in self.intake.problems.items() if topic in self.roles]
        values = values | {topic: role.value for topic, role in self.roles.items() if role in self.subscribed}
        values |= {f"received: {topic}": count for topic, count in self._received.items()}
        values |= {f"skipped: {cause}": count for cause, count in self.intake.skipped.items()}
        level = diagnostics.ERROR if problems else diagnostics.WARN if refusals else diagnostics.OK
        return level, "; ".join(problems + refusals) or "found", values

    def _named_inputs(self) -> InputSettings:
        """The `inputs` settings as full names, with a remapping of a role's name counting as its setting."""
        resolve, named = self._node.resolve_topic_name, {}
        inputs = self._node.settings.inputs
        for role, value in ((role.value, getattr(inputs, role.value, None)) for role in Role):
            if value is None:
                continue
            names = [value] if isinstance(value, str) else value
            if role != "detections" and resolve(role) != resolve(role, only_expand=True):
                names = [role]
            full = [name if name == UNUSED else resolve(name) for name in names if name]
            named[role] = "".join(full) if isinstance(value, str) else full
        return InputSettings.model_validate(inputs.model_dump() | named)

    def _search(self) -> None:
        node = self._node
        live = {name: kinds[0] for name, kinds in node.get_topic_names_and_types() if node.count_publishers(name)}
        self._types |= live
        unseen: set[str] = set()

        def peek(topic: str) -> Any:
            """A sensor that is starting up sends empty messages, so look on until one has content."""
            unseen.add(topic)
            message = self._first_packets[topic].message if topic in self._first_packets else None
            if message is not None and len(message.data):
                unseen.remove(topic)
            return message

        selection = choose_inputs(live, self._named, peek)
        self.intake.expect(selection.cameras)
        roles, problems = dict(selection.roles), dict(selection.problems)
        for topic, role in self.roles.items():
            # An input whose publisher has gone stays an input, so that it is reported as silent and can return.
            if topic not in live and (role not in selection.roles.values() or role in (Role.LIDAR, Role.RADAR)):
                roles[topic] = role
                problems.pop(role, None)
        wanted = {
            (topic, role, self._is_latched(topic, role)) for topic, role in roles.items() if role in self.subscribed
        }
        self._subscribe_to(wanted | {(topic, None, False) for topic in unseen})
        if (roles, problems) != (self.roles, self.problems):
            self._adopt(roles, problems)

    def _adopt(self, roles: dict[str, Role], problems: dict[Role, str]) -> None:
        for topic, role in roles.items():
            if role in self.subscribed and topic not in self.roles:
                self._node.get_logger().info(f"{role.value}: {topic}")
        for role, problem in problems.items():
            if role in self.subscribed and problem != self.problems.get(role):
                self._node.get_logger().warning(f"waiting: {problem}")
        self.roles, self.problems = roles, problems
        self._on_change()

    def _is_latched(self, topic: str, role: Role) -> bool:
        """A CameraInfo that was sent once, before we started, reaches only a latched subscription."""
        publishers = self._node.get_publishers_info_by_topic(topic) if role is Role.CAMERA_INFO else []
        return bool(publishers) and all(
            (each.qos_profile.durability, each.qos_profile.reliability)
            == (DurabilityPolicy.TRANSIENT_LOCAL, wire.LATCHED.reliability)
            for each in publishers
        )

    def _subscribe_to(self, wanted: Collection[tuple[str, Role | None, bool]]) -> None:
        for key in self._subscriptions.keys() - wanted:
            self._node.destroy_subscription(self._subscriptions.pop(key))
        for key in wanted:
            if key not in self._subscriptions:
                self._subscriptions[key] = self._open(*key)

    def _open(self, topic: str, role: Role | None, latched: bool) -> Any:
        def receive(packet: Packet, now: float) -> None:
            if role:
                self._received[topic] += 1
                self._on_packet(role, packet, now)
            else:
                self._first_packets[topic] = packet

        qos = wire.LATCHED_NEWEST if latched else QOS.get(role or Role.IMAGE, wire.SENSOR)
        return self._node.listen(topic, self._types[topic], qos, receive)
