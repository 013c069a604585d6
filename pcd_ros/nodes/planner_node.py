"""The envelope in; speed limits for Nav2 and Autoware out."""

from __future__ import annotations

import time
from functools import partial
from typing import Any

from std_msgs.msg import String
from std_srvs.srv import SetBool

from pcd_ros.errors import InputError
from pcd_ros.messages import Packet
from pcd_ros.nodes import wire
from pcd_ros.nodes.planner_links import Link, types_asked_for
from pcd_ros.nodes.shell import Shell
from pcd_ros.outputs import diagnostics, planners, topics

REPEAT_PERIOD = 0.1  # s: a controller reset clears Nav2's limit
DELIVERY_TIME = 0.1  # s for the last limit to leave before its publisher does


class PlannerNode(Shell):
    """A process of its own, so that it outlives the envelope node and can stop the vehicle then."""

    def load(self) -> None:
        if not self.settings.planner.wanted:
            raise InputError("no adapter is on: set planner.nav2, planner.autoware or planner.autoware_core")

    def start(self) -> None:
        self._limiter = planners.SpeedLimiter(self.settings)
        self._released = False
        self._links = [Link(self, each) for each in planners.adapters(self.settings, self.get_fully_qualified_name())]
        self._heartbeat = self.create_publisher(String, planners.HEARTBEAT, wire.RELIABLE)
        self.while_active.callback(self.destroy_publisher, self._heartbeat)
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
        if types_asked_for(self, topic):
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
        self._repeat()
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
        self._heartbeat.publish(String(data="" if self._released else self.get_fully_qualified_name()))
