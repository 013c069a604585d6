"""Publishes packets on DDS at their own pace, as the vehicle did."""

from __future__ import annotations

import itertools
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import rclpy
from rclpy.qos import QoSProfile

from pcd_ros.definitions import installed
from pcd_ros.errors import InputError
from pcd_ros.messages import Packet, build, serialize, time_of
from pcd_ros.nodes import wire
from pcd_ros.nodes.session import ros_session
from pcd_ros.recordings.bag import Bag
from pcd_ros.sensors.topics import TYPES, Selection, choose_inputs
from pcd_ros.sensors.types import Role
from pcd_ros.settings import Settings
from pcd_ros.simulation.faults import inject

CLOCK_TOPIC, CLOCK_TYPE = "/clock", "rosgraph_msgs/msg/Clock"
CLOCK_PERIOD = 0.02  # s
DISCOVERY_TIME = 2.0  # s for running nodes to find the topics and subscribe, so that the first frames reach them
DELIVERY_TIME = 0.3  # s for the last messages to leave before their publishers do


class Player:
    """Publishers for a recording's topics and /clock, on a node of the caller's."""

    def __init__(self, node: Any, topics: Mapping[str, str]) -> None:
        self._clock = node.create_publisher(wire.ros_type(CLOCK_TYPE), CLOCK_TOPIC, 1)
        self._node, self._next_clock = node, 0.0
        self._publishers = {}
        for topic, type_name in topics.items():
            if topic == CLOCK_TOPIC:
                continue
            try:
                self._publishers[topic] = node.create_publisher(wire.ros_type(type_name), topic, _qos(topic, type_name))
            except InputError as error:
                node.get_logger().warning(f"not playing {topic}: {error}")
        time.sleep(DISCOVERY_TIME)

    def wait_for_subscriber(self, topics: Collection[str], of_cameras: bool) -> None:
        """Return when one of these topics has had a subscriber for long enough that the other nodes have theirs."""

        def readers(of: Iterable[str]) -> set[str]:
            return {each.node_name for topic in of for each in self._node.get_subscriptions_info_by_topic(topic)}

        def is_ready() -> bool:
            """Either node can be the slow one: the detector loads a model, and the quality node may be compiling."""
            quality = {"quality_node"}.intersection(self._node.get_node_names())
            return bool(readers(topics) - (quality if of_cameras else set())) and quality <= readers(self._publishers)

        while topics and not is_ready():
            time.sleep(CLOCK_PERIOD)
        time.sleep(DISCOVERY_TIME)

    def play(self, packets: Iterable[Packet], rate: float = 1.0) -> None:
        """Publish each packet when it is due."""
        origin: tuple[float, float] | None = None  # the first packet's time, and steady time then
        for packet in packets:
            origin = origin or (packet.time, time.monotonic())
            due = origin[1] + (packet.time - origin[0]) / rate
            while True:
                now = time.monotonic()
                if now >= self._next_clock:
                    self.tell_time(origin[0] + (min(now, due) - origin[1]) * rate)
                    self._next_clock = now + CLOCK_PERIOD
                if now >= due:
                    break
                time.sleep(min(due, self._next_clock) - now)
            self.send(packet)

    def send(self, packet: Packet) -> None:
        """Publish a packet now."""
        if packet.topic in self._publishers:
            self._publishers[packet.topic].publish(packet.raw_as(installed(packet.type_name)))

    def tell_time(self, seconds: float) -> None:
        """Publish /clock."""
        self._clock.publish(serialize(build(CLOCK_TYPE, clock=time_of(seconds))))


def publish(topics: Mapping[str, str], packets: Iterable[Packet], rate: float = 1.0) -> None:
    """Play `packets` once, from a node of its own."""
    with _player(topics) as player:
        player.play(packets, rate)


def play_bag(bag: Bag, settings: Settings, rate: float, loop: bool, wait: bool) -> None:
    """Play a bag with the faults of the settings."""
    selection = choose_inputs(bag.topics, settings.inputs, bag.peek) if settings.faults else Selection()
    with _player(bag.topics) as player:
        if wait:
            player.wait_for_subscriber(_awaited(bag, settings), settings.inputs.reads_cameras)
        for _ in itertools.count() if loop else range(1):
            player.play(inject(bag.packets(), settings, selection.roles, selection.cameras), rate)


def _awaited(bag: Bag, settings: Settings) -> list[str]:
    """The topics of the cameras, or of the 3D detectors where no camera is read."""
    if not settings.inputs.reads_cameras:
        return choose_inputs(bag.topics, settings.inputs, bag.peek).topics(Role.DETECTIONS_3D)
    cameras = TYPES[Role.IMAGE] + TYPES[Role.CAMERA_INFO]  # a log may have no images
    return [topic for topic, kind in bag.topics.items() if kind in cameras]


@contextmanager
def _player(topics: Mapping[str, str]) -> Iterator[Player]:
    with ros_session():
        yield Player(rclpy.create_node("pcd_player"), topics)
        time.sleep(DELIVERY_TIME)


def _qos(topic: str, type_name: str) -> QoSProfile:
    """Reliable suits every subscriber. What a recording may hold only once is kept for those that start late."""
    if topic.endswith("tf_static"):
        return wire.LATCHED
    return wire.LATCHED_NEWEST if type_name.endswith("/CameraInfo") else wire.RELIABLE
