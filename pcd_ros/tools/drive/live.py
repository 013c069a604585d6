"""A drive whose speed comes from a planner outside, and whose limit comes from nodes outside. It knows no ROS."""

from __future__ import annotations

import math
from dataclasses import replace
from pathlib import Path

from pcd_ros.envelope.types import Envelope, Sector
from pcd_ros.messages import Packet
from pcd_ros.outputs import topics, unpack
from pcd_ros.recordings.bag_writer import BagWriter
from pcd_ros.samples import Samples
from pcd_ros.settings import Settings
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.simulator import EPOCH, Simulator
from pcd_ros.simulation.trace import VehicleState
from pcd_ros.steps import EnvelopeStep, with_detections
from pcd_ros.tools.checks.judge import Judge
from pcd_ros.tools.drive.journey import Logbook
from pcd_ros.tools.drive.page import section
from pcd_ros.tools.drive.planners import ACCELERATION
from pcd_ros.tools.replay.outcome import ClosedLoop, Outcome
from pcd_ros.tools.replay.timeline import Timeline

RATE = 50  # Hz of the vehicle's steps
COMMAND_LIFETIME = 0.5  # s, after which the vehicle brakes to a stop
COMMANDS = {
    "geometry_msgs/msg/Twist": lambda message: message.linear.x,
    "geometry_msgs/msg/TwistStamped": lambda message: message.twist.linear.x,
    "autoware_control_msgs/msg/Control": lambda message: message.longitudinal.velocity,
}
HEARD = (topics.ENVELOPE, topics.COVERAGE, topics.SAMPLES, topics.IMAGE_HEALTH)
_STEPS_PER_TICK = RATE // topics.ENVELOPE_RATE
_OTHER_RANGE, _OFTEN = 5.0, 0.2  # m, and the share of the time, from which two envelopes differ


class LiveDrive:
    """The vehicle keeps to its lane, and goes to the speed that it was last told as fast as it can.

    The nodes' own envelope is what is logged and judged. The report's explanations need more than its message holds,
    so they come from an envelope that is worked out again here, from the nodes' samples.
    """

    def __init__(self, scenario: Scenario, settings: Settings, bag: BagWriter, epoch: float = EPOCH) -> None:
        """`epoch` is the stamp of the drive's start."""
        self.simulator = Simulator(scenario, settings, epoch=epoch)
        self.state = VehicleState(0.0, 0.0, 0.0)
        self.logbook = Logbook(scenario.length or 0.0, scenario.duration)
        self._deceleration, self._steps = settings.envelope.deceleration, 0
        self._command, self._commanded_at, self._uncommanded = 0.0, -math.inf, 0
        self._judge, self._again = Judge(settings), EnvelopeStep(settings, EPOCH)
        self._timeline = Timeline(settings, self._again.stage, (EPOCH, EPOCH + scenario.duration), bag)
        self._bag = bag
        self._envelope: Envelope | None = None
        self._envelope_at = -math.inf
        self._coverage: tuple[Sector, ...] = ()
        self._samples: list[Samples] = []
        self._frames = {"images": 0, "judged": 0}
        self._unlimited = self._differing = 0  # ticks

    @property
    def next_time(self) -> float:
        """Seconds into the drive of the next `step`."""
        return self._steps / RATE

    def command(self, packet: Packet) -> None:
        """Take in a message of one of the COMMANDS. Its steering is ignored, and so is a speed that is no number."""
        if math.isfinite(speed := COMMANDS[packet.type_name](packet.message)):
            self._command, self._commanded_at = speed, self.state.time

    def hear(self, packet: Packet) -> None:
        """Take in a message of the chain, on one of the topics in HEARD."""
        now = EPOCH + self.state.time
        if packet.topic == topics.ENVELOPE:
            self._envelope, self._envelope_at = unpack.envelope_of(packet.message), self.state.time
            self._judge.add(self.state.time, self._envelope, self._coverage)
        elif packet.topic == topics.COVERAGE:
            self._coverage = unpack.coverage_of(packet.message)
        elif packet.topic == topics.IMAGE_HEALTH:
            self._again.receive(unpack.image_health_of(packet.message), now)
            self._frames["images"] += 1
        else:
            report = unpack.report_of(packet.message)
            self._again.receive(report, now)
            self._samples.append(report.samples)
            self._frames["judged"] += report.is_frame
            self._timeline.reports.add(report)
        if packet.topic in (topics.IMAGE_HEALTH, topics.SAMPLES):
            self._bag.write(replace(packet, topic=topics.absolute(packet.topic), time=now))

    def step(self) -> list[Packet]:
        """Move on to `next_time`, and give the sensors' packets."""
        before, time = self.state, self.next_time
        wanted = self._command if self._is_commanded else 0.0
        most = (ACCELERATION if (wanted - before.speed) * before.speed >= 0 else self._deceleration) / RATE
        speed = min(max(wanted, before.speed - most), before.speed + most)
        self.state = VehicleState(time, before.distance + (time - before.time) * (before.speed + speed) / 2, speed)
        packets = self.simulator.step(self.state)
        if self._steps % _STEPS_PER_TICK == 0:
            self._tick()
        self._steps += 1
        return packets

    def outcome(self, folder: Path, warnings: list[str]) -> Outcome:
        """Write drive.csv, and give what the other files need."""
        journey = self.logbook.journey()
        journey.write(folder)
        figures = journey.figures() | {"limit_obeyed": True, "unlimited": None}
        self._judge.add_drive(figures)
        self._timeline.judge = self._judge
        page = section(figures, journey, None) | {"driver": "The vehicle follows the commands of a planner on DDS."}
        return Outcome(
            samples=Samples.join(self._samples),
            timeline=self._timeline,
            skipped={},
            warnings=[*warnings, *self._warnings(len(journey.time))],
            inputs={topic: role.value for topic, role in self.simulator.roles.items()},
            detector={"detector": self._envelope.detector} if self._envelope and self._envelope.detector else {},
            frames=self._frames,
            cameras=tuple(with_detections(self.simulator.cameras, topics.absolute).values()),
            closed_loop=ClosedLoop(figures, page, ""),
        )

    @property
    def _is_commanded(self) -> bool:
        return self.state.time - self._commanded_at <= COMMAND_LIFETIME

    def _tick(self) -> None:
        now = EPOCH + self.state.time
        own = self._again.stage.update(now)
        self._timeline.add(now, own)
        heard = self._envelope if self.state.time - self._envelope_at <= topics.ENVELOPE_LIFETIME else None
        cause = "the planner's command" if self._is_commanded else "no command has come"
        self.logbook.add(self.simulator.truth(), heard.max_speed if heard else 0.0, cause)
        if self.state.time > COMMAND_LIFETIME:
            self._uncommanded += not self._is_commanded
            self._unlimited += not heard
        self._differing += bool(heard and abs(heard.assured_range - own.assured_range) > _OTHER_RANGE)

    def _warnings(self, ticks: int) -> list[str]:
        warnings, rate = [], topics.ENVELOPE_RATE
        if self._uncommanded:
            warnings.append(
                f"no command came for {self._uncommanded / rate:.1f} s, in which the vehicle braked or stood"
            )
        if self._unlimited:
            warnings.append(f"no envelope was in force for {self._unlimited / rate:.1f} s; drive.csv has 0 for those")
        if self._differing > _OFTEN * ticks:
            warnings.append(
                "the nodes' range was often not that of this report, which is worked out from their samples: "
                "start the nodes afresh, and give `pcd drive` their --config and --profile"
            )
        return warnings
