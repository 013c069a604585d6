"""The latest of what a chain has published. `now` is steady time of receipt."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from pcd_ros.envelope.types import Envelope, Sector
from pcd_ros.messages import Packet
from pcd_ros.outputs import diagnostics, topics, unpack
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.monitor import InputHealth

TOPICS = (topics.ENVELOPE, topics.COVERAGE, topics.SAMPLES, topics.DIAGNOSTICS)
FORGOTTEN_AFTER = 3 * diagnostics.PERIOD  # s, for what comes once a second or more often
SHOWN_ELSEWHERE = ("envelope", "speed")  # diagnostics that repeat the envelope


class Heard:
    """Takes packets whose topics are relative to the chain's namespace."""

    def __init__(self, namespace: str, now: float) -> None:
        self.namespace = namespace
        self.envelope: Envelope | None = None
        self.envelope_at = now  # the start, until there is one
        self._sectors: tuple[float, tuple[Sector, ...]] = (now, ())
        self._reports: dict[str, tuple[float, QualityReport]] = {}  # by camera
        self._statuses: dict[str, tuple[float, Any]] = {}  # each component's DiagnosticStatus

    def add(self, packet: Packet, now: float) -> None:
        """Take one message."""
        if packet.topic == topics.ENVELOPE:
            self.envelope, self.envelope_at = unpack.envelope_of(packet.message), now
        elif packet.topic == topics.COVERAGE:
            self._sectors = now, unpack.coverage_of(packet.message)
        elif packet.topic == topics.SAMPLES:
            report = unpack.report_of(packet.message)
            self._reports[report.camera] = now, report
        else:
            for status in packet.message.status:
                if status.hardware_id == self.namespace and status.name.rpartition(": ")[2] not in SHOWN_ELSEWHERE:
                    self._statuses[status.name] = now, status

    def sectors(self, now: float) -> tuple[Sector, ...]:
        """The coverage, unless it is out of date."""
        return self._sectors[1] if now - self._sectors[0] < FORGOTTEN_AFTER else ()

    def inputs(self, now: float) -> list[InputHealth]:
        """Each input once, though every camera's report has the shared ones. Ages run on while no report comes."""
        latest = max((at for at, _ in self._reports.values()), default=now)
        current = [(at, report) for at, report in self._reports.values() if latest - at < FORGOTTEN_AFTER]
        by_name = {
            (each.role, each.topic): replace(each, age=each.age + now - at)
            for at, report in sorted(current, key=lambda entry: entry[0])
            for each in report.inputs
        }
        return [by_name[name] for name in sorted(by_name)]

    def complaints(self, level: int, now: float) -> list[str]:
        """The nodes' current diagnostics of one level."""
        current = (status for at, status in self._statuses.values() if now - at < FORGOTTEN_AFTER)
        return [f"{status.name}: {status.message}" for status in current if status.level == level]
