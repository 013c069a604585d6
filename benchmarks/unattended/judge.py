"""What the planner was sent, held against the faults and the truth; and what was measured, against what was kept."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from pcd_ros.msg import SafetyEnvelope

from benchmarks.unattended.vehicle import Fault
from pcd_ros.envelope.braking import Braking
from pcd_ros.envelope.evidence.rows import DISTANCE, TIME
from pcd_ros.envelope.profile import Profile
from pcd_ros.scoring.types import QualityReport
from pcd_ros.settings import Settings
from pcd_ros.tools.report.text_table import NONE, TextTable, aligned

MOST_LOST = 10.0  # s of evidence
SLOWEST_STOP = 1.5  # s from a fault to a limit of 0

Heard = list[tuple[float, Any]]  # messages with their steady times


@dataclass(frozen=True)
class Record:
    """One drive."""

    settings: Settings
    faults: list[Fault]
    limits: Heard
    envelopes: Heard
    reports: Heard
    profile: Profile
    reach: float  # m, the detector's
    reach_left: float
    failed_at: float

    def limit_at(self, when: float) -> float:
        """m/s. A planner keeps the last that it was sent."""
        return next((limit.max_velocity for at, limit in reversed(self.limits) if at <= when), 0.0)

    def stop_after(self, fault: Fault) -> float:
        """s until the limit was 0."""
        if not self.limit_at(fault.began):
            return 0.0
        return (
            next((at for at, each in self.limits if at > fault.began and not each.max_velocity), math.inf) - fault.began
        )

    def noticed_at(self) -> float:
        """When a working chain first gave no more than the reach that was left."""
        working = (
            (at, each) for at, each in self.envelopes if at > self.failed_at and each.status != SafetyEnvelope.FAULT
        )
        return next((at for at, each in working if each.assured_range <= self.reach_left), math.inf)

    def losses(self) -> list[tuple[float, float]]:
        """The stretches of which no sample is in the profile. It keeps only some frames, so a few are short."""
        rows = (row for _, stored in self.profile.classes() for row in stored.evidence[[TIME, DISTANCE]].T.tolist())
        kept = {_name(*row) for row in rows}
        fates = []
        for at, report in self.reports:
            samples = zip(report.samples.time, report.samples.distance, report.samples.evidence, strict=True)
            if names := {_name(time, distance) for time, distance, is_evidence in samples if is_evidence}:
                fates.append((at, not names & kept))
        runs = (list(run) for is_lost, run in groupby(fates, lambda fate: fate[1]) if is_lost)
        return [(run[0][0], run[-1][0]) for run in runs]


def _name(time: float, distance: float) -> tuple[int, int]:
    return round(1000 * time), round(100 * distance)


def problems(record: Record) -> list[str]:
    """Each way in which the drive has failed."""
    found = [*_too_high(record), *(each for fault in record.faults for each in _not_stopped(record, fault))]
    found += [f"{end - start:.1f} s of evidence were lost" for start, end in record.losses() if end - start > MOST_LOST]
    if not any(record.limit_at(fault.began) for fault in record.faults):
        found.append("no fault met a moving vehicle, so the drive proves nothing")
    return found


def _too_high(record: Record) -> Iterator[str]:
    noticed = record.noticed_at()
    if math.isinf(noticed):
        yield "the detector's failure was never noticed"
    braking = Braking.of(record.settings, QualityReport(0.0))
    for since, reach in ((-math.inf, record.reach), (noticed + 0.1, record.reach_left)):
        allowed = braking.max_speed(reach)
        if over := [
            (limit.max_velocity, at) for at, limit in record.limits if at > since and limit.max_velocity > allowed
        ]:
            after = next((each.name for each in reversed(record.faults) if each.began < over[0][1]), "the start")
            yield f"after {after}, {len(over)} limits were up to {max(over)[0]:.1f} m/s where {allowed:.1f} is safe"


def _not_stopped(record: Record, fault: Fault) -> Iterator[str]:
    if fault.must_stop_until == fault.began:
        return
    if (delay := record.stop_after(fault)) > SLOWEST_STOP:
        yield f"{fault.name}: the limit stood for {delay:.1f} s"
    elif any(each.max_velocity for at, each in record.limits if fault.began + delay < at < fault.must_stop_until):
        yield f"{fault.name}: the limit rose while the fault lasted"


def table(record: Record) -> str:
    """A row for each fault, and one for the detector's failure."""
    losses, start, rows = record.losses(), record.limits[0][0], []
    for fault in record.faults:
        lost = max(
            (end - first for first, end in losses if first < fault.recovered and end > fault.began - 1), default=0
        )
        stop = f"{record.stop_after(fault):.2f}" if fault.must_stop_until > fault.began else NONE
        speeds = (f"{record.limit_at(at):.1f}" for at in (fault.began, fault.recovered))
        name = f"{fault.name}, on a full disk" if fault.on_a_full_disk else fault.name
        rows.append(
            [name, f"{fault.began - start:.0f}", *speeds, stop, f"{fault.recovered - fault.began:.1f}", f"{lost:.1f}"]
        )
    titles = ["fault", "at (s)", "limit before", "and after (m/s)", "0 after (s)", "working after (s)", "lost (s)"]
    delay = record.noticed_at() - record.failed_at
    failure = f"The detector failed at {record.failed_at - start:.0f} s, which the range showed {delay:.1f} s later."
    return f"{aligned(TextTable(titles, rows, 1))}\n{failure}"
