"""The simulator as a node: commands in, sensors out. With the chain and a planner it closes the loop over DDS."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor

from pcd_ros.definitions import installed
from pcd_ros.errors import InputError
from pcd_ros.messages import Packet, seconds_of
from pcd_ros.nodes import wire
from pcd_ros.nodes.bench import chain_is_listening
from pcd_ros.nodes.player import CLOCK_TOPIC, CLOCK_TYPE, DISCOVERY_TIME, Player
from pcd_ros.nodes.session import ros_session
from pcd_ros.outputs import topics
from pcd_ros.progress import with_progress
from pcd_ros.recordings.bag_writer import BagWriter
from pcd_ros.settings import Settings
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.simulator import EPOCH
from pcd_ros.simulation.sources import sources_of
from pcd_ros.simulation.trace import VehicleState
from pcd_ros.timing import Timings
from pcd_ros.tools.drive.live import COMMANDS, HEARD, LiveDrive
from pcd_ros.tools.replay.outcome import Outcome

USUAL_COMMANDS = ("/cmd_vel", "/control/command/control_cmd")  # Nav2's and Autoware's
_POLL = 0.05  # s
_MOST_BEHIND = 0.2  # s that it makes up for by hurrying; what it is later than that is lost
_SLOW = 0.05  # of the drive's time, from which lost time is told of
_MOST_CALLBACKS = 50  # between two steps, so that a flood of messages cannot hold the vehicle


@dataclass(frozen=True)
class Hookup:
    """How the simulator meets the other nodes."""

    namespace: str  # of the chain
    command: str  # the planner's topic; empty takes either of the usual ones
    follows_clock: bool  # whether someone else publishes /clock
    patience: float  # s to wait for the others


def drive_live(scenario: Scenario, settings: Settings, hookup: Hookup, folder: Path, _: Timings) -> Outcome:
    """Drive to the end, and write drive.csv and the bag of outputs into `folder`."""
    with ros_session(), BagWriter(folder / "envelope") as bag:
        node = _SimulatorNode(scenario, hookup)
        epoch, warnings = node.wait_for_the_others()
        drive = LiveDrive(scenario, settings, bag, epoch)
        with closing(with_progress(node.steps(drive, epoch), scenario.duration, "Driving")) as steps:
            last = max(state.time for state in steps)
        if node.lost > _SLOW * last:
            warnings.append(f"this machine fell {node.lost:.1f} s behind its clock; use fewer or smaller pictures")
    return drive.outcome(folder, warnings)


class _SimulatorNode:
    def __init__(self, scenario: Scenario, hookup: Hookup) -> None:
        self.lost = 0.0  # s
        self._hookup, self._image_topic = hookup, scenario.topics_of(next(iter(scenario.ring))).image
        self._node = rclpy.create_node("pcd_simulator", namespace=hookup.namespace)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self._node)
        self._drive: LiveDrive | None = None
        self._clock, self._received = 0.0, 0
        self._player = Player(self._node, {source.topic: source.type_name for source in sources_of(scenario)})
        for topic in HEARD:
            self._listen(topic, topics.TYPES[topic], wire.RELIABLE, LiveDrive.hear)
        if hookup.follows_clock:
            self._node.create_subscription(wire.ros_type(CLOCK_TYPE), CLOCK_TOPIC, self._on_clock, wire.NEWEST)

    def wait_for_the_others(self) -> tuple[float, list[str]]:
        """The stamp at which the drive starts, and a warning if it does so without a chain."""
        hookup, deadline = self._hookup, time.monotonic() + self._hookup.patience

        def within_patience(condition: Callable[[], Any]) -> Any:
            while not (result := condition()) and time.monotonic() < deadline:
                self._executor.spin_once(_POLL)
            return result

        if not (command := within_patience(self._command)):
            names = hookup.command or " or ".join(USUAL_COMMANDS)
            raise InputError(f"no planner publishes {names} after {hookup.patience:g} s; name its topic with --command")
        topic, type_name = command
        self._listen(topic, type_name, wire.NEWEST, LiveDrive.command)
        if hookup.follows_clock and not within_patience(lambda: self._clock):
            raise InputError(f"no time has come on {CLOCK_TOPIC}; without --use-sim-time the simulator publishes it")
        has_chain = within_patience(lambda: chain_is_listening(self._node, self._image_topic))
        settled = time.monotonic() + DISCOVERY_TIME
        while time.monotonic() < settled:
            self._executor.spin_once(_POLL)
        warnings = [] if has_chain else [f"no complete chain was in {hookup.namespace} after {hookup.patience:g} s"]
        return self._clock or EPOCH, warnings

    def steps(self, drive: LiveDrive, epoch: float) -> Iterator[VehicleState]:
        """Take each step when it is due. None is ever left out, so a slow machine makes a slow drive."""
        packets, began = drive.step(), time.monotonic()  # the first one draws the textures, which takes long
        self._drive = drive
        while True:
            if not self._hookup.follows_clock:
                self._player.tell_time(epoch + drive.state.time)
            for packet in packets:
                self._player.send(packet)
            yield drive.state
            if drive.logbook.is_over:
                return
            self._take_waiting_messages()
            if self._hookup.follows_clock:
                self._wait_for_clock(epoch + drive.next_time)
                self.lost = self._clock - epoch - drive.next_time
            else:
                self.lost = max(self.lost, time.monotonic() - began - drive.next_time - _MOST_BEHIND)
                while (left := began + self.lost + drive.next_time - time.monotonic()) > 0:
                    self._executor.spin_once(left)
            packets = drive.step()

    def _wait_for_clock(self, stamp: float) -> None:
        """A clock that stands is waited for, since its owner may have paused it."""
        while self._clock < stamp:
            self._executor.spin_once(_POLL)

    def _take_waiting_messages(self) -> None:
        for _ in range(_MOST_CALLBACKS):
            before = self._received
            self._executor.spin_once(0)
            if self._received == before:
                return

    def _command(self) -> tuple[str, str] | None:
        """The planner's topic and its type, once it has a publisher."""
        for topic in ["/" + self._hookup.command.strip("/")] if self._hookup.command else USUAL_COMMANDS:
            for publisher in self._node.get_publishers_info_by_topic(topic):
                if publisher.topic_type not in COMMANDS:
                    raise InputError(f"{topic} is a {publisher.topic_type}; the commands are {', '.join(COMMANDS)}")
                return topic, publisher.topic_type
        return None

    def _listen(self, topic: str, type_name: str, qos: Any, take: Callable[[LiveDrive, Packet], None]) -> None:
        definition = installed(type_name)

        def received(raw: bytes) -> None:
            self._received += 1
            if self._drive:
                take(self._drive, Packet(topic, type_name, self._clock, raw, definition))

        self._node.create_subscription(wire.ros_type(type_name), topic, received, qos, raw=True)

    def _on_clock(self, message: Any) -> None:
        now = seconds_of(message.clock)
        if self._drive and now < self._clock:
            raise InputError(f"{CLOCK_TOPIC} went back from {self._clock:.2f} to {now:.2f} s, which a drive cannot")
        self._clock, self._received = now, self._received + 1
