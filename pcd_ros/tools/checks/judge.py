"""The expectations of one run, judged the same way on a replay and live."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from pcd_ros.envelope.types import Envelope, Sector
from pcd_ros.errors import InputError
from pcd_ros.settings import Settings
from pcd_ros.tools.checks.ghosts import judge_ghosts
from pcd_ros.tools.checks.journey import judge_drive
from pcd_ros.tools.checks.result import Result
from pcd_ros.tools.checks.transport import Transport, judge_transport
from pcd_ros.tools.checks.watch import Watch


class Judge:
    """Follows `settings.expectations`. One that could never be judged is refused before the run."""

    def __init__(self, settings: Settings) -> None:
        self._expectations = settings.expectations
        self._watches = {}
        self._latest = 0.0
        self._drive: Mapping[str, Any] | None = None
        self._ghosts: int | None = None
        self._braking_ghosts: int | None = None
        for name, expectation in settings.expectations.items():
            if expectation.class_name not in ("", *settings.classes):
                known = ", ".join(settings.classes)
                raise InputError(f"the expectation {name} names the class {expectation.class_name}; there are {known}")
            if expectation.rule not in settings.rules:
                known = ", ".join(settings.rules)
                raise InputError(f"the expectation {name} names the rule {expectation.rule}; there are {known}")
            if expectation.on_envelope:
                self._watches[name] = Watch(name, expectation.timed(settings.faults))

    def add(self, elapsed: float, envelope: Envelope, coverage: Sequence[Sector] = ()) -> None:
        """Take in the envelope that came `elapsed` seconds after the first message, and the latest coverage."""
        self._latest = elapsed
        for watch in self._watches.values():
            watch.add(elapsed, envelope, coverage)

    def add_drive(self, figures: Mapping[str, Any]) -> None:
        """Take in what became of the vehicle, as `drive` in a summary has it."""
        self._drive, self._latest = figures, max(self._latest, figures["duration"])

    def add_ghosts(self, ghosts: int, braking: int | None = None) -> None:
        """Take in newly refuted ghosts. How many of them would make the vehicle brake is known only after a replay."""
        self._ghosts, self._braking_ghosts = (self._ghosts or 0) + ghosts, braking

    def results(self, transport: Transport | None = None) -> list[Result]:
        """The verdicts, once the run is over. A live run brings its `transport`."""
        duration = transport.duration if transport else self._latest
        results = []
        for name, expectation in self._expectations.items():
            if expectation.on_envelope:
                results.append(self._watches[name].result(duration))
            elif expectation.on_vehicle:
                results.append(judge_drive(name, expectation, self._drive))
            elif expectation.on_ghosts:
                results.append(judge_ghosts(name, expectation, duration, self._ghosts, self._braking_ghosts))
            else:
                results.append(judge_transport(name, expectation, transport))
        return results
