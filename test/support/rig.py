"""A standing vehicle's sensors, live on a test domain, which can be silenced and spoilt one by one."""

import itertools
import threading
import time
from dataclasses import replace

import numpy as np

from pcd_ros.messages import build, serialize, time_of
from pcd_ros.nodes import wire
from pcd_ros.sensors.types import Role
from pcd_ros.simulation.drive import Drive
from pcd_ros.simulation.scenario import Scenario

CAR_AHEAD = {
    "duration": 1,
    "speed": 0,
    "poles": False,
    "camera": {"rate": 5, "width": 640, "height": 360, "encoding": "bgr8"},
    "lidar": {"beams": 32, "step": 0.3},
    "actors": [{"kind": "sedan", "x": 18, "y": 1, "heading": 25}],  # seen end on, it would be only an obstacle
}


class Rig:
    """Repeats a short scenario with fresh stamps from a thread of the test."""

    def __init__(self, domain, scenario=CAR_AHEAD):
        drive = Drive(Scenario.model_validate(scenario))
        self.topic = {role: topic for topic, role in drive.roles.items()}
        self.silent = set()  # roles
        self.picture = "live"  # or frozen, covered or undecodable
        self.clock_offset = 0.0
        self.sent = dict.fromkeys(Role, 0)
        self._roles, self._duration = drive.roles, scenario["duration"]
        self._packets = [packet for packet in drive.packets() if packet.topic in drive.roles]
        self._still = next(p.message for p in self._packets if drive.roles[p.topic] is Role.IMAGE).data
        self._publishers = {
            topic: domain.node.create_publisher(
                wire.ros_type(drive.topics[topic]), topic, wire.LATCHED if role is Role.TF_STATIC else wire.RELIABLE
            )
            for topic, role in drive.roles.items()
        }
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._play)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        self._thread.join()

    def _play(self):
        start, first = time.time(), self._packets[0].time
        for lap in itertools.count():
            for packet in self._packets:
                due = start + lap * self._duration + packet.time - first
                if self._done.wait(max(due - time.time(), 0)):
                    return
                role = self._roles[packet.topic]
                if role is Role.TF_STATIC and lap == 0:
                    self._publishers[packet.topic].publish(packet.raw)
                elif role not in self.silent and hasattr(packet.message, "header"):
                    self._publishers[packet.topic].publish(serialize(self._fresh(packet.message, role, due)))
                    self.sent[role] += 1

    def _fresh(self, message, role, now):
        stamp = build("builtin_interfaces/msg/Time", **time_of(now + self.clock_offset))
        message = replace(message, header=replace(message.header, stamp=stamp))
        if role is not Role.IMAGE or self.picture == "live":
            return message
        if self.picture == "undecodable":
            return replace(message, encoding="h264")
        if self.picture == "frozen":
            return replace(message, data=self._still)
        return replace(message, data=np.random.default_rng(self.sent[role]).integers(2, 6, len(self._still), np.uint8))
