"""The envelope node's stop for a vehicle whose planner node hangs or has died, since no planner lets a limit expire."""

from __future__ import annotations

from contextlib import suppress

from pcd_ros.errors import InputError
from pcd_ros.messages import Packet
from pcd_ros.nodes.planner_links import Link
from pcd_ros.nodes.shell import Shell
from pcd_ros.outputs import diagnostics, planners, topics

# Counted in ticks and not in seconds, so that a stall of our own is not taken for the planner node's.
PATIENCE = round(topics.ENVELOPE_LIFETIME * topics.ENVELOPE_RATE)
SILENT = "the planner node is silent, so the planner is sent the lowest speed"


class StandIn:
    """Sends the lowest limit under the planner node's name, whose next limit therefore replaces it."""

    def __init__(self, node: Shell) -> None:
        self._node, self._sender, self._unheard = node, "", 0
        self._links: list[Link] = []
        with suppress(InputError):  # a type that is not installed ends the planner node, which says so
            self._links = [Link(node, each, passing=True) for each in planners.adapters(node.settings, "")]
        if self._links:
            node.follow(planners.HEARTBEAT, self._on_heartbeat, "std_msgs/msg/String")
            node.every(diagnostics.PERIOD, self._follow_planners)

    def tick(self) -> list[str]:
        """Call it with each envelope, and add the warnings that it gives."""
        self._unheard += 1
        if not self._sender or self._unheard <= PATIENCE:
            return []
        for link, adapter in zip(self._links, planners.adapters(self._node.settings, self._sender), strict=True):
            link.send(adapter.limit(0.0, self._node.ros_time()))
        return [SILENT]

    def _on_heartbeat(self, packet: Packet, now: float) -> None:
        self._sender, self._unheard = packet.message.data, 0

    def _follow_planners(self) -> None:
        for link in self._links:
            link.follow_planner()
