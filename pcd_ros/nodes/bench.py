"""The bench: plays a recording to nodes that run anywhere on the DDS domain, and listens to what they answer."""

from __future__ import annotations

import math
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rosbags.serde import SerdeError

from pcd_ros.envelope.types import Sector
from pcd_ros.errors import InputError
from pcd_ros.messages import Packet, seconds_of
from pcd_ros.nodes import wire
from pcd_ros.nodes.player import DISCOVERY_TIME, Player
from pcd_ros.nodes.session import ros_session
from pcd_ros.outputs import topics
from pcd_ros.outputs.unpack import coverage_of, envelope_of
from pcd_ros.progress import with_progress
from pcd_ros.recordings.bag import Bag
from pcd_ros.sensors.topics import Selection, choose_inputs
from pcd_ros.settings import Settings
from pcd_ros.simulation.faults import inject
from pcd_ros.tools.checks.judge import Judge
from pcd_ros.tools.checks.result import Result
from pcd_ros.tools.checks.transport import Transport

_POLL = 0.05  # s
_LAST_ANSWERS = 1.0  # s for the answers to the last images


def run_bench(bag: Bag, settings: Settings, namespace: str, patience: float) -> tuple[list[Result], Transport]:
    """Play a bag in real time with the settings' faults, and judge their expectations.

    The nodes have `patience` seconds to appear.
    """
    judge = Judge(settings)
    selection = choose_inputs(bag.topics, settings.inputs, bag.peek)
    timed = _first_detector(bag, selection)
    packets = inject(bag.packets(), settings, selection.roles, selection.cameras)
    with ros_session():
        node = rclpy.create_node("pcd_bench", namespace=namespace)
        bench = _Bench(node, timed, judge)
        with _spinning(node):
            player = Player(node, bag.topics)
            bench.wait_for_nodes(patience)
            player.play(bench.timed(with_progress(packets, bag.span[1] - bag.span[0], "Playing")))
            time.sleep(_LAST_ANSWERS)
    return judge.results(bench.transport), bench.transport


class Frames(NamedTuple):
    """The messages with which a detector's frames begin."""

    detector: str  # its name in the samples
    topic: str
    are_images: bool


def _first_detector(bag: Bag, selection: Selection) -> Frames:
    """Its images, or its detections where it has none."""
    found = [Frames(topic, topic, False) for topic in selection.detectors_3d]
    found = found or [Frames(each.name, each.image or each.detections, bool(each.image)) for each in selection.cameras]
    if not found or found[0].topic not in selection.roles:
        raise InputError(f"{bag.path}: {'; '.join(selection.problems.values()) or 'there is no detector to time'}")
    return found[0]


def chain_is_listening(node: Any, topic: str, has_images: bool = True) -> bool:
    """Whether the nodes in this node's namespace are there, and have found the topic of a detector's frames."""
    answers = [topics.SAMPLES, topics.ENVELOPE, *([topics.IMAGE_HEALTH] if has_images else [])]
    return all(map(node.count_publishers, answers)) and node.count_subscribers(topic) > 0


class _Bench:
    """Times everything on this machine's steady clock, so the nodes' computer needs no clock in step with it."""

    def __init__(self, node: Any, frames: Frames, judge: Judge) -> None:
        self.transport = Transport(has_images=frames.are_images)
        self._node, self._frames, self._judge = node, frames, judge
        self._began = self._ended = math.inf
        self._heard_envelope = False
        self._subscribe(topics.ENVELOPE, self._on_envelope)
        self._coverage: tuple[Sector, ...] = ()
        self._subscribe(topics.COVERAGE, self._on_coverage)
        for topic in self.transport.answers:
            self._subscribe(topic, partial(self._on_answer, topic))

    def wait_for_nodes(self, patience: float) -> None:
        """Return when a chain is listening. If none comes the run goes ahead, and its checks fail."""
        deadline = time.monotonic() + patience
        while time.monotonic() < deadline:
            if self._heard_envelope and chain_is_listening(self._node, self._frames.topic, self._frames.are_images):
                time.sleep(DISCOVERY_TIME)
                return
            time.sleep(_POLL)
        if patience:
            print(f"warning: no complete chain in {self._node.get_namespace()} after {patience:g} s", file=sys.stderr)

    def timed(self, packets: Iterable[Packet]) -> Iterator[Packet]:
        """The same packets, noting when each is due and how late it left."""
        first = None
        for packet in packets:
            if first is None:
                first, self._began = packet.time, time.monotonic()
            self.transport.duration = packet.time - first
            due = self._began + self.transport.duration
            if packet.topic == self._frames.topic:
                with suppress(SerdeError):
                    self.transport.sent(seconds_of(packet.message.header.stamp), due)
            yield packet
            self.transport.lateness = max(self.transport.lateness, time.monotonic() - due)
        self._ended = self._began + self.transport.duration

    def _subscribe(self, topic: str, take: Callable[[Any, float], None]) -> None:
        def received(raw: bytes) -> None:
            now = time.monotonic()
            take(Packet(topic, topics.TYPES[topic], now, raw).message, now)

        self._node.create_subscription(wire.ros_type(topics.TYPES[topic]), topic, received, wire.RELIABLE, raw=True)

    def _on_envelope(self, message: Any, now: float) -> None:
        self._heard_envelope = True
        if self._began <= now <= self._ended:
            self.transport.envelopes += 1
            self._judge.add(now - self._began, envelope_of(message), self._coverage)

    def _on_coverage(self, message: Any, now: float) -> None:
        self._coverage = coverage_of(message)

    def _on_answer(self, topic: str, message: Any, now: float) -> None:
        """Of the first detector, whose frames are the ones that are timed."""
        if topic == topics.SAMPLES and self._began <= now:
            self._judge.add_ghosts(message.ghosts)
        ours = self._frames.detector
        if getattr(message, "camera", ours) == ours and getattr(message, "is_frame", True):
            self.transport.answered(topic, seconds_of(message.header.stamp), now)


@contextmanager
def _spinning(node: Any) -> Iterator[None]:
    """Run the node's callbacks beside the block. An error in one of them is raised after it."""
    executor, done = SingleThreadedExecutor(), threading.Event()
    executor.add_node(node)

    def spin() -> None:
        while not done.is_set():
            executor.spin_once(_POLL)

    with ThreadPoolExecutor(1) as pool:
        spinning = pool.submit(spin)
        try:
            yield
        finally:
            done.set()
        spinning.result()
