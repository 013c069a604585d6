"""A node's sensor inputs: found on the graph, subscribed to, and dropped when the choice changes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from pcd_ros.messages import Packet
from pcd_ros.nodes import wire
from pcd_ros.nodes.shell import Shell
from pcd_ros.outputs import diagnostics
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.topics import UNUSED, Selection, choose_inputs
from pcd_ros.sensors.types import Role
from pcd_ros.sensors.video import VIDEO_TYPES, is_video
from pcd_ros.settings.inputs import InputSettings
from pcd_ros.steps import CAMERA_ROLES

SEARCH_PERIOD = 0.25  # s
QOS = {Role.IMAGE: wire.NEWEST, Role.TF: wire.BUSY_SENSOR, Role.MOTION: wire.BUSY_SENSOR, Role.TF_STATIC: wire.LATCHED}
# A CameraInfo may have been sent once, before we started. Of a video no packet may be passed over.
SPECIAL_QOS = {Role.CAMERA_INFO: wire.LATCHED_NEWEST, Role.IMAGE: wire.SENSOR}


class Inputs:
    """Keeps a node subscribed to those of the chain's inputs that it `reads`, and hands it each packet."""

    def __init__(
        self,
        node: Shell,
        reads: Callable[[str, Role], bool],
        on_packet: Callable[[Role, Packet, float], None],
        on_selection: Callable[[Selection], None],
    ) -> None:
        self.intake = Intake(node.settings)
        self._selection = Selection()
        self._node, self._reads, self._on_packet, self._on_selection = node, reads, on_packet, on_selection
        self._named = self._named_inputs()
        self._received: Counter[str] = Counter()
        self._live: dict[str, str] | None = None  # the type of each topic that has a publisher
        self._types: dict[str, str] = {}  # and of each that has had one
        self._subscriptions: dict[tuple[str, Role | None, bool], Any] = {}  # by topic, role and whether `special`
        self._videos: set[str] = set()  # topics whose type does not say so
        self._first_packets: dict[str, Packet] = {}
        self._unseen: set[str] = set()  # topics whose first message the choice is waiting for
        node.while_active.callback(self._subscribe_to, set())
        node.every(SEARCH_PERIOD, self._search)

    def component(
        self, values: dict[str, object], skipped: Mapping[str, int], mended: Iterable[tuple[str, str]] = ()
    ) -> diagnostics.Component:
        """The diagnostic of the inputs: what is wrong with them, their topics, what came, and what was skipped."""
        selection, intake = self._selection, self.intake
        read = {topic: role for topic, role in selection.roles.items() if self._reads(topic, role)}
        errors = [problem for role, problem in selection.problems.items() if self._reads("", role)]
        errors += [f"{topic}: {fault}" for topic, fault in intake.faults.items() if topic in read]
        warnings = [f"{topic}: {text}" for topic, text in (intake.warnings | intake.problems).items() if topic in read]
        warnings += [f"{topic}: {text}" for topic, text in mended]
        warnings += [f"{topic} is left out: {why}" for topic, why in selection.left_out.items()]
        values = values | {topic: role.value for topic, role in read.items()}
        values |= {f"received: {topic}": count for topic, count in self._received.items()}
        values |= {f"skipped: {cause}": count for cause, count in skipped.items()}
        level = diagnostics.ERROR if errors else diagnostics.WARN if warnings else diagnostics.OK
        return level, "; ".join(errors + warnings) or "found", values

    def _named_inputs(self) -> InputSettings:
        """The `inputs` settings as full names, with a remapping of a role's name counting as its setting."""
        resolve, named = self._node.resolve_topic_name, {}
        inputs = self._node.settings.inputs
        for role, value in ((role.value, getattr(inputs, role.value, None)) for role in Role):
            if value is None:
                continue
            names = [value] if isinstance(value, str) else value
            if role != Role.DETECTIONS and resolve(role) != resolve(role, only_expand=True):
                names = [role]
            full = [name if name in ("", UNUSED) else resolve(name) for name in names]
            named[role] = "".join(full) if isinstance(value, str) else full
        return InputSettings.model_validate(inputs.model_dump() | named)

    def _search(self) -> None:
        node = self._node
        live = {name: kinds[0] for name, kinds in node.get_topic_names_and_types() if node.count_publishers(name)}
        if live != self._live or self._unseen:
            self._live = live
            self._types |= live
            self._unseen.clear()
            if (selection := self._choose(live)) != self._selection:
                self._adopt(selection)
        wanted: set[tuple[str, Role | None, bool]] = {(topic, None, False) for topic in self._unseen}
        for topic, role in self._selection.roles.items():
            if self._reads(topic, role):
                latched = role is Role.CAMERA_INFO and wire.is_latched(node.get_publishers_info_by_topic(topic))
                wanted.add((topic, role, latched or topic in self._videos or self._types[topic] in VIDEO_TYPES))
        self._subscribe_to({key for key in wanted if wire.is_installed(self._types[key[0]])})

    def _choose(self, live: dict[str, str]) -> Selection:
        """An input whose publisher has gone stays an input, so that it is reported as silent and can return."""
        gone = {topic: role for topic, role in self._selection.roles.items() if topic not in live}
        selection = choose_inputs(live, self._named, self._peek)
        names, before = ({camera.name for camera in each.cameras} - {""} for each in (selection, self._selection))
        replaced = names and not names & before  # as when another vehicle's bag is played
        staying = (Role.DETECTIONS_3D,) if replaced else (Role.DETECTIONS_3D, *CAMERA_ROLES)
        if kept := {topic: self._types[topic] for topic, role in gone.items() if role in staying}:
            selection = choose_inputs(live | kept, self._named, self._peek)
        roles, lacking = dict(selection.roles), dict(selection.lacking)
        for topic, role in gone.items():
            if role in (Role.LIDAR, Role.RADAR) or role not in (*CAMERA_ROLES, *selection.roles.values()):
                roles[topic] = role
                lacking = {key: problem for key, problem in lacking.items() if key[0] is not role}
        if Role.LIDAR not in selection.several:  # one that was found before a better one stays in use
            roles = {topic: role for topic, role in self._selection.roles.items() if role is Role.LIDAR} | roles
        for topic, role in roles.items():
            if not wire.is_installed(self._types[topic]):
                remedy = "source the workspace that defines that type"
                lacking[role, topic] = f"{topic} is a {self._types[topic]}; {remedy}"
        usable = {topic: role for topic, role in roles.items() if wire.is_installed(self._types[topic])}
        left_out = {topic: why for topic, why in selection.left_out.items() if topic not in usable}
        return replace(selection, roles=usable, lacking=lacking, left_out=left_out)

    def _peek(self, topic: str) -> Any:
        """A sensor that is starting up sends empty messages, so look on until one has content."""
        self._unseen.add(topic)
        message = self._first_packets[topic].message if topic in self._first_packets else None
        if message is not None and len(message.data):
            self._unseen.remove(topic)
        return message

    def _adopt(self, selection: Selection) -> None:
        for topic, role in selection.roles.items():
            if self._reads(topic, role) and topic not in self._selection.roles:
                self._node.get_logger().info(f"{role.value}: {topic}")
        for role, problem in selection.problems.items():
            if self._reads("", role) and problem != self._selection.problems.get(role):
                self._node.get_logger().warning(f"waiting: {problem}")
        for topic in sorted(selection.left_out.keys() - self._selection.left_out.keys()):
            self._node.get_logger().warning(f"{topic} is left out: {selection.left_out[topic]}")
        self._selection = selection
        self._on_selection(selection)

    def _subscribe_to(self, wanted: Collection[tuple[str, Role | None, bool]]) -> None:
        for key in self._subscriptions.keys() - wanted:
            self._node.destroy_subscription(self._subscriptions.pop(key))
        for key in wanted:
            if key not in self._subscriptions:
                self._subscriptions[key] = self._open(*key)

    def _open(self, topic: str, role: Role | None, special: bool) -> Any:
        def receive(packet: Packet, now: float) -> None:
            if role:
                self._received[topic] += 1
                if role is Role.IMAGE and is_video(packet):
                    self._videos.add(topic)
                self._on_packet(role, packet, now)
            else:
                self._first_packets[topic] = packet

        qos = (SPECIAL_QOS if special else QOS).get(role or Role.IMAGE, wire.SENSOR)
        return self._node.listen(topic, self._types[topic], qos, receive)
