"""A running chain as the source of `pcd watch`. It only listens, and best effort, so a slow link delays no node."""

import os
import time
from collections.abc import Generator
from functools import partial

import rclpy
from rclpy.executors import SingleThreadedExecutor

from pcd_ros.definitions import installed
from pcd_ros.messages import Packet
from pcd_ros.nodes import wire
from pcd_ros.nodes.session import ros_session
from pcd_ros.outputs import topics
from pcd_ros.tools.watch.heard import TOPICS, Heard


def watching(namespace: str, period: float) -> Generator[Heard, None, None]:
    """What has been heard, every `period` seconds, until a stop signal raises KeyboardInterrupt."""
    heard = Heard(namespace, time.monotonic())

    def take(topic: str, raw: bytes) -> None:
        kind = topics.TYPES[topic]
        heard.add(Packet(topic, kind, time.time(), raw, installed(kind)), time.monotonic())

    with ros_session():
        name = f"pcd_watch_{os.getpid()}"
        node = rclpy.create_node(name, namespace=namespace, enable_rosout=False, start_parameter_services=False)
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        try:
            for topic in TOPICS:
                qos = wire.NEWEST if topic == topics.ENVELOPE else wire.SENSOR
                node.create_subscription(wire.ros_type(topics.TYPES[topic]), topic, partial(take, topic), qos, raw=True)
            while True:
                end = time.monotonic() + period
                while (left := end - time.monotonic()) > 0:
                    executor.spin_once(timeout_sec=left)
                yield heard
        finally:
            node.destroy_node()
