"""The envelope in; speed limits for Nav2 and Autoware out."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable
from functools import partial
from typing import Any

from std_srvs.srv import SetBool

from pcd_ros.errors import InputError
from pcd_ros.messages import Packet
from pcd_ros.nodes import wire
from pcd_ros.nodes.shell import Shell
from pcd_ros.outputs import diagnostics, planners, topics

REPEAT_PERIOD = 0.1  # s: a controller reset clears Nav2's limit
DELIVERY_TIME = 0.1  # s for the last limit to leave before its publisher does
ONLOOKERS = re.compile("rosbag2_recorder|_ros2cli|foxglove_bridge|rosbridge|rviz|rqt_")  # subscribe, and do not brake


class PlannerNode(Shell):
    """A process of its own, so that it outlives the envelope node and can stop the vehicle then."""

    def load(self) -> None:
        if not self.settings.planner.wanted:
            raise InputError("no adapter is on: set planner.nav2, planner.autoware or planner.autoware_core")

    def start(self) -> None:
        self._limiter = planners.SpeedLimiter(self.settings)
        self._released = False
        self._links = [_Link(self, each) for each in planners.adapters(self.settings, self.get_fully_qualified_name())]
        self.while_active.callback(self._leave_lowest_limit)
        self.follow(topics.ENVELOPE, self._on_envelope, qos=wire.ENVELOPE)
        self.every(REPEAT_PERIOD, self._repeat)
        self.serve(SetBool, "release_limit", self._on_release)
        self.diagnose(self._components)
        for link in self._links:
            if isinstance(link.adapter, planners.Nav2):
                self.follow(link.adapter.topic, partial(self._on_nav2_limit, link.adapter), "nav2_msgs/msg/SpeedLimit")

    def _components(self) -> dict[str, diagnostics.Component]:
        components = {link.adapter.name: link.check(self._released) for link in self._links}
        if self.settings.planner.nav2:
            components["Nav2 collision monitor"] = self._check_permit()
        return components

    def _check_permit(self) -> diagnostics.Component:
        topic = self.resolve_topic_name(planners.PERMIT)
        if _types_asked_for(self, topic):
            return diagnostics.OK, "a limit of 0 holds the robot", {"topic": topic}
        text = f"recoveries can move the robot at a limit of 0: make {topic} a source of the collision monitor"
        return diagnostics.ERROR, f"{text}, as in config/nav2.yaml", {"topic": topic}

    def _on_nav2_limit(self, adapter: planners.Nav2, packet: Packet, now: float) -> None:
        if adapter.hear(packet.message):
            self._repeat()

    def _on_envelope(self, packet: Packet, now: float) -> None:
        self._limiter.receive(packet.message, now)
        self._repeat()

    def _on_release(self, request: Any, response: Any) -> Any:
        """The release is sent once: repeated, it would override whoever else limits the planner."""
        self._released = request.data
        for link in self._links if self._released else ():
            link.send(link.adapter.release(self.ros_time()))
        response.success, response.message = True, f"the speed limit is {'released' if self._released else 'in force'}"
        self.get_logger().warning(response.message)
        return response

    def _repeat(self) -> None:
        self._limit(self._limiter.speed(time.monotonic(), self.ros_time()))

    def _leave_lowest_limit(self) -> None:
        self._limit(0.0)
        time.sleep(DELIVERY_TIME)

    def _limit(self, speed: float) -> None:
        stamp = self.ros_time()
        for link in self._links:
            link.send(link.adapter.repeat(stamp) if self._released else link.adapter.limit(speed, stamp))


def _types_asked_for(node: Shell, topic: str) -> set[str]:
    """By those subscribers that may act on what they get."""
    ours = node.get_name(), node.get_namespace()
    readers = [each for each in node.get_subscriptions_info_by_topic(topic) if not ONLOOKERS.match(each.node_name)]
    return {each.topic_type for each in readers if (each.node_name, each.node_namespace) != ours}


class _Link:
    """An adapter's publishers, in the message package that its planner subscribes with."""

    def __init__(self, node: Shell, adapter: planners.Adapter) -> None:
        self.adapter, self._node = adapter, node
        self._types = {f"{package}/msg/{adapter.types[adapter.topic]}": package for package in adapter.packages}
        self._installed = [name for name in self._types if wire.is_installed(name)]
        if not self._installed:
            raise InputError(f"{' or '.join(self._types)} is not installed; source {adapter.name}'s workspace")
        self._publishers: dict[str, Any] = {}
        self._open(self._installed[0])
        node.while_active.callback(self._close)

    def send(self, messages: Iterable[planners.Message]) -> None:
        for topic, fields in messages:
            publisher = self._publishers[topic]
            publisher.publish(wire.filled(publisher.msg_type(), fields))

    def check(self, released: bool) -> diagnostics.Component:
        """Whether a planner takes the limit. One that asks for the other package's type gets that from now on."""
        publisher = self._publishers[self.adapter.topic]
        topic, name = publisher.topic_name, self.adapter.name
        asked = _types_asked_for(self._node, topic)
        own_subscriptions = sum(each.topic_name == topic for each in self._node.subscriptions)
        connected = self._type in asked and publisher.get_subscription_count() > own_subscriptions
        if self._type not in asked and (other := asked.intersection(self._installed)):
            self._open(other.pop())
        values = {"topic": topic, "type": self._type}
        if released:
            return diagnostics.WARN, f"the limit is released: {name} may outrun the range", values
        if connected:
            return diagnostics.OK, f"{name} takes the limit", values
        if asked:
            return (
                diagnostics.ERROR,
                f"{topic} is subscribed to as {', '.join(sorted(asked))}, but not connected",
                values,
            )
        return diagnostics.ERROR, f"no planner subscribes to {topic}: {self.adapter.remedy}", values

    def _open(self, type_name: str) -> None:
        self._close()
        self._type, qos = type_name, wire.LATCHED_NEWEST if self.adapter.latched else wire.RELIABLE
        for topic, name in self.adapter.types.items():
            kind = wire.ros_type(name if "/" in name else f"{self._types[type_name]}/msg/{name}")
            self._publishers[topic] = self._node.create_publisher(kind, topic, qos)

    def _close(self) -> None:
        while self._publishers:
            self._node.destroy_publisher(self._publishers.popitem()[1])
