"""One scenario, driven under our limit and under each that it is compared with."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from pcd_ros.causes import Cause
from pcd_ros.envelope.braking import Braking
from pcd_ros.envelope.types import TOP_RULE, Envelope
from pcd_ros.pipeline import Event
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.types import ImageHealth
from pcd_ros.settings import Settings
from pcd_ros.simulation.scenario import Scenario, load_scenario
from pcd_ros.simulation.simulator import EPOCH, Simulator
from pcd_ros.simulation.trace import VehicleState
from pcd_ros.steps import EnvelopeStep
from pcd_ros.tools.campaign.findings import Finding, findings
from pcd_ros.tools.campaign.truth import Course, path_in_view, true_pcd
from pcd_ros.tools.drive.journey import Journey
from pcd_ros.tools.drive.loop import drive_through
from pcd_ros.tools.drive.onboard import Chain, DetectorAlone, Reading

OURS, NO_OBSTACLES, IDEAL, UNLIMITED = "Ours", "Ours, without the missed-obstacle limit", "The true PCD", "No limit"
NEAR_THE_LIMIT = 1.0  # m/s; a limit that is farther above the vehicle's speed has not changed its drive
FIXED = {f"Fixed at {speed} m/s": float(speed) for speed in (12, 10, 8, 6, 4)}


@dataclass(frozen=True)
class Run:
    """How a drive went under one limit."""

    collisions: int
    duration: float  # s for the route; infinite if it did not arrive
    distance: float  # m

    @classmethod
    def of(cls, journey: Journey) -> Run:
        """All of a journey that a campaign keeps."""
        return cls(len(journey.collisions), float(journey.time[-1]) if journey.arrived else math.inf, journey.x[-1])


@dataclass(frozen=True)
class Trial:
    """The results of one scenario. All but `runs` are of the drive under our limit."""

    seed: int
    failure: str  # of the detector; empty if it is healthy
    weather: str
    runs: dict[str, Run]  # by limit
    seconds: float  # that it was driven for
    too_long: float  # the share of them
    too_long_known: float  # the share in which it was so after enough objects had been missed to show that
    stranded: bool
    needless_falls: int
    least_gap: float | None
    findings: list[Finding]

    @property
    def is_drivable(self) -> bool:
        """Whether the true PCD left a vehicle a way to the end."""
        return self.runs[IDEAL].duration < math.inf


def run_trial(path: Path, settings: Settings) -> Trial:
    """Drive the scenario in this file, as `pcd drive` would."""
    scenario = load_scenario(path)
    settings = scenario.settings(settings)
    witness = _Witness(Chain(scenario, settings), settings)
    course = witness.course(scenario, drive_through(scenario, settings, witness, obeys=True))
    runs = {OURS: Run.of(course.journey)}
    runs[NO_OBSTACLES] = _without_obstacles(scenario, settings) if witness.slowed_for_an_obstacle else runs[OURS]
    failures = scenario.under_test.failures if scenario.under_test else {}
    return Trial(
        seed=scenario.seed,
        failure=" ".join(failures),
        weather=" ".join(scenario.weather),
        runs=runs | _without_the_chain(scenario, settings),
        seconds=float(course.journey.time[-1]),
        too_long=float(course.too_long.mean()),
        too_long_known=float(course.too_long_known.mean()),
        stranded=course.stranded_at() is not None,
        needless_falls=sum(fall.needless for fall in course.falls()),
        least_gap=course.journey.least_gap,
        findings=findings(course, settings, healthy=not failures),
    )


class _Witness:
    """The chain on board, with a note of what it says and of what is true."""

    def __init__(self, chain: Chain, settings: Settings) -> None:
        self.simulator, self._chain, self._settings = chain.simulator, chain, settings
        self.slowed_for_an_obstacle = False
        self._ticks: list[tuple[float, str, float]] = []
        self._missed: list[tuple[int, str, int]] = []  # the tick, the class and the track
        chain.event_listeners.append(self._note)

    def step(self, state: VehicleState) -> Reading:
        reading = self._chain.step(state)
        self._ticks.append((reading.assured_range, reading.reason, true_pcd(self.simulator, self._settings)))
        return reading

    def course(self, scenario: Scenario, journey: Journey) -> Course:
        ranges, reasons, truth = zip(*self._ticks, strict=True)
        in_view = path_in_view(scenario, self.simulator, journey.x)
        return Course(journey, np.array(ranges), reasons, np.array(truth), in_view, self._missed)

    def _note(self, event: Event) -> None:
        if isinstance(said := event.data, Envelope) and said.explanation:
            is_near_the_limit = said.speed > said.max_speed - NEAR_THE_LIMIT
            self.slowed_for_an_obstacle |= said.explanation.cause is Cause.MISSED_OBSTACLE and is_near_the_limit
        if not isinstance(report := event.data, QualityReport):
            return
        if self._ticks and len(report.samples):
            samples = report.samples[report.samples.evidence & (report.samples.distance < self._ticks[-1][0])]
            for name in set(samples.class_name.tolist()):
                is_poor = samples.quality <= self._settings.rules_of(name)[TOP_RULE].quality
                tracks = set(samples.track[is_poor & (samples.class_name == name)].tolist())
                self._missed += [(len(self._ticks), name, track) for track in tracks]


class _UntoldOfObstacles(EnvelopeStep):
    def receive(self, data: QualityReport | ImageHealth, now: float) -> None:
        super().receive(replace(data, missed_obstacle=0.0) if isinstance(data, QualityReport) else data, now)


def _without_obstacles(scenario: Scenario, settings: Settings) -> Run:
    chain = Chain(scenario, settings)
    chain.pipeline.envelope = _UntoldOfObstacles(settings, EPOCH)
    return Run.of(drive_through(scenario, settings, chain, obeys=True))


def _without_the_chain(scenario: Scenario, settings: Settings) -> dict[str, Run]:
    """The runs that need only the detector. One whose limit never binds is also the run with no limit."""
    braking, wanted = Braking.of(settings, QualityReport(0.0)), max(speed for _, speed in scenario.speed)

    def under(limit: Callable[[Simulator], float]) -> Journey:
        return drive_through(scenario, settings, DetectorAlone(scenario, settings, limit=limit), obeys=True)

    def fixed(speed: float) -> Run:
        return Run.of(under(lambda simulator: speed))

    ideal = under(lambda simulator: braking.max_speed(true_pcd(simulator, settings)))
    unlimited = Run.of(ideal) if ideal.max_speed.min() >= wanted else fixed(math.inf)
    runs = {IDEAL: Run.of(ideal), UNLIMITED: unlimited}
    return runs | {name: fixed(speed) if speed < wanted else unlimited for name, speed in FIXED.items()}
