"""The publishers through which limits reach a planner."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from pcd_ros.errors import InputError
from pcd_ros.nodes import wire
from pcd_ros.nodes.shell import Shell
from pcd_ros.outputs import diagnostics, planners

ONLOOKERS = re.compile("rosbag2_recorder|_ros2cli|foxglove_bridge|rosbridge|rviz|rqt_")  # subscribe, and do not brake


def types_asked_for(node: Shell, topic: str) -> set[str]:
    """By those subscribers that may act on what they get."""
    ours = node.get_name(), node.get_namespace()
    readers = [each for each in node.get_subscriptions_info_by_topic(topic) if not ONLOOKERS.match(each.node_name)]
    return {each.topic_type for each in readers if (each.node_name, each.node_namespace) != ours}


class Link:
    """An adapter's publishers, in the message package that its planner subscribes with."""

    def __init__(self, node: Shell, adapter: planners.Adapter, passing: bool = False) -> None:
        """A `passing` limit is not kept for a planner that starts later."""
        self.adapter, self._node = adapter, node
        self._qos = wire.RELIABLE if not adapter.latched else wire.LATCHED_BRIEFLY if passing else wire.LATCHED_NEWEST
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

    def follow_planner(self) -> None:
        """A planner that asks for the other package's type gets that from now on."""
        if len(self._installed) > 1:
            asked = types_asked_for(self._node, self._publishers[self.adapter.topic].topic_name)
            if self._type not in asked and (other := asked.intersection(self._installed)):
                self._open(other.pop())

    def check(self, released: bool) -> diagnostics.Component:
        """Whether a planner takes the limit."""
        self.follow_planner()
        publisher = self._publishers[self.adapter.topic]
        topic, name = publisher.topic_name, self.adapter.name
        asked = types_asked_for(self._node, topic)
        own_subscriptions = sum(each.topic_name == topic for each in self._node.subscriptions)
        connected = self._type in asked and publisher.get_subscription_count() > own_subscriptions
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
        self._type = type_name
        for topic, name in self.adapter.types.items():
            kind = wire.ros_type(name if "/" in name else f"{self._types[type_name]}/msg/{name}")
            self._publishers[topic] = self._node.create_publisher(kind, topic, self._qos)

    def _close(self) -> None:
        while self._publishers:
            self._node.destroy_publisher(self._publishers.popitem()[1])
