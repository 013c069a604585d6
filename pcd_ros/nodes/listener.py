"""The live system as a source for `pcd doctor`. It only listens."""

import os
import time
from collections import deque
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSCompatibility, QoSProfile, qos_check_compatible

from pcd_ros.definitions import installed
from pcd_ros.errors import InputError
from pcd_ros.messages import Packet
from pcd_ros.nodes import wire
from pcd_ros.nodes.session import ros_session
from pcd_ros.outputs.topics import NAMESPACE
from pcd_ros.sensors.headers import UNREADABLE
from pcd_ros.sensors.timing import LARGE_MESSAGES
from pcd_ros.sensors.types import Role
from pcd_ros.tools.doctor.findings import Finding, Level

DISCOVERY_TIME = 4.0  # s; Fast DDS announces every 3 s, and a newcomer often misses the first exchange
PEEK_TIME = 2.0  # s that a camera or LiDAR gets to send something


class Listener:
    """The topics that have a publisher, their packets, and the QoS that they are offered with."""

    def __init__(self, node: Any, seconds: float) -> None:
        self._node, self._seconds = node, seconds
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)
        self._first: dict[str, Any] = {}
        self._not_installed: dict[str, str] = {}
        self.topics = self._discover() or self._discover()  # an empty graph gets a second chance

    def peek(self, topic: str) -> Any:
        """A message with content, or else an empty one; None if nothing arrives in time."""
        if topic not in self._first:
            self._first[topic] = None
            with closing(self._receive({topic: wire.SENSOR}, PEEK_TIME)) as packets, suppress(*UNREADABLE):
                for packet in packets:
                    self._first[topic] = packet.message
                    if len(packet.message.data):
                        break
        return self._first[topic]

    def listen(self, roles: dict[str, Role]) -> Generator[Packet, None, None]:
        """What the nodes would receive, with deeper queues so that a loss is not the listener's own."""
        return self._receive({topic: self._qos(topic, role) for topic, role in roles.items()}, self._seconds)

    def findings(self, roles: dict[str, Role]) -> Iterator[Finding]:
        """What only the live graph shows."""
        domain = f"ROS_DOMAIN_ID {os.environ.get('ROS_DOMAIN_ID', '0')}"
        if self.topics:
            yield Finding(Level.OK, "system", f"{len(self.topics)} topics are published in {domain}")
        else:
            remedy = "start the drivers, and use their ROS_DOMAIN_ID, RMW_IMPLEMENTATION and discovery settings."
            yield Finding(Level.FAULT, "system", f"nothing is published in {domain}", remedy)
        for topic, problem in self._not_installed.items():
            yield Finding(Level.FAULT, "system", f"{topic}: {problem}", "install the package that defines it.")
        for topic, message in self._first.items():
            if message is None and topic not in roles:
                remedy = f"if its sensor is sending, {LARGE_MESSAGES}"
                yield Finding(Level.WARNING, "losses", f"{topic} has a publisher, but nothing arrived", remedy)
        mismatches = list(self._mismatches(roles))
        yield from mismatches
        if roles and not mismatches:
            yield Finding(Level.OK, "QoS", "every publisher of an input or output suits its subscribers")

    def _discover(self) -> dict[str, str]:
        time.sleep(DISCOVERY_TIME)
        graph = self._node.get_topic_names_and_types()
        return {name: types[0] for name, types in graph if self._others_publishing(name)}

    def _mismatches(self, roles: dict[str, Role]) -> Iterator[Finding]:
        """Inputs against what the nodes ask for, and our outputs against what a planner asks for."""
        for topic, type_name in self.topics.items():
            if topic in roles:
                readers = {"pcd": self._qos(topic, roles[topic])}
            elif type_name.startswith("pcd_ros/") or self._is_ours(topic):
                infos = self._node.get_subscriptions_info_by_topic(topic)
                readers = {info.node_name: info.qos_profile for info in infos}
            else:
                continue
            for publisher in self._others_publishing(topic):
                for reader, qos in readers.items():
                    if reason := _mismatch(publisher.qos_profile, qos):
                        text = f"{topic}: {reader} gets nothing from {publisher.node_name}: {reason}"
                        remedy = (
                            "publish it reliable and transient local, as tf2's static broadcaster does."
                            if topic in roles
                            else f"have {reader} ask for no more than is offered."
                        )
                        yield Finding(Level.FAULT, "QoS", text, remedy)

    def _is_ours(self, topic: str) -> bool:
        return any(each.node_namespace.startswith(NAMESPACE) for each in self._others_publishing(topic))

    def _others_publishing(self, topic: str) -> list[Any]:
        publishers = self._node.get_publishers_info_by_topic(topic)
        return [publisher for publisher in publishers if publisher.node_name != self._node.get_name()]

    def _qos(self, topic: str, role: Role) -> QoSProfile:
        latched_info = role is Role.CAMERA_INFO and wire.is_latched(self._others_publishing(topic))
        return wire.LATCHED if latched_info or role is Role.TF_STATIC else wire.BUSY_SENSOR

    def _receive(self, topics: Mapping[str, QoSProfile], seconds: float) -> Generator[Packet, None, None]:
        queue: deque[Packet] = deque()

        def keep(topic: str, raw: bytes) -> None:
            type_name = self.topics[topic]
            queue.append(Packet(topic, type_name, time.time(), raw, installed(type_name)))

        subscriptions = []
        for topic, qos in topics.items():
            try:
                kind = wire.ros_type(self.topics[topic])
                subscriptions.append(self._node.create_subscription(kind, topic, partial(keep, topic), qos, raw=True))
            except InputError as error:
                self._not_installed[topic] = str(error)
        end = time.monotonic() + seconds
        try:
            while subscriptions and (left := end - time.monotonic()) > 0:
                self._executor.spin_once(timeout_sec=left)
                while queue:
                    yield queue.popleft()
        finally:
            for subscription in subscriptions:
                self._node.destroy_subscription(subscription)


def _mismatch(offered: QoSProfile, asked: QoSProfile) -> str:
    """Why DDS would not connect the two; empty if it would."""
    compatibility, reason = qos_check_compatible(offered, asked)
    return reason.replace("ERROR: ", "").strip("; ") if compatibility == QoSCompatibility.ERROR else ""


@contextmanager
def listening(seconds: float) -> Iterator[Listener]:
    """A listener on a node of its own, which will listen for `seconds`."""
    with ros_session():
        node = rclpy.create_node(f"pcd_doctor_{os.getpid()}", enable_rosout=False, start_parameter_services=False)
        try:
            yield Listener(node, seconds)
        finally:
            node.destroy_node()
