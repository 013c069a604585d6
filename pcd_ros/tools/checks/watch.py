"""One expectation, followed through a run's envelopes.

An envelope is in force until the next one comes, as it is for a planner. So the one to judge at a deadline is the
last one before it, and a silence that outlasts an envelope fails whatever was expected.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from pcd_ros.envelope.types import Envelope, Estimate, Sector, Status
from pcd_ros.outputs.topics import ENVELOPE_LIFETIME
from pcd_ros.settings.expectations import Expectation
from pcd_ros.tools.checks.result import Result

_SAME_TIME = 1e-4  # s

Subject = Envelope | Estimate | Sector | None


class Watch:
    """Judges in constant memory."""

    def __init__(self, name: str, expectation: Expectation) -> None:
        self._name, self._expectation = name, expectation
        self._due = expectation.start + expectation.within
        self._end = expectation.end or math.inf
        self._in_force: tuple[float, Subject] | None = None
        self._met_since: float | None = None
        self._failure = ""
        self._ranges = (math.inf, -math.inf)
        self._statuses: set[Status] = set()

    def add(self, elapsed: float, envelope: Envelope, coverage: Sequence[Sector]) -> None:
        """Take in the next envelope, with the latest coverage."""
        if elapsed > self._end - _SAME_TIME and elapsed > self._due + _SAME_TIME:
            return
        if elapsed > self._due + _SAME_TIME:
            self._judge_until(elapsed)
        subject = self._subject(envelope, coverage)
        self._in_force = elapsed, subject
        if not self._is_met(subject):
            self._met_since = None
        elif self._met_since is None:
            self._met_since = elapsed

    def result(self, duration: float) -> Result:
        """The verdict on a run of this length."""
        if max(self._due, self._expectation.end) > duration + ENVELOPE_LIFETIME:
            self._failure = self._failure or f"the run ends at {duration:.1f} s"
        else:
            self._judge_until(min(self._end, duration))
        failure = self._failure or ("" if self._statuses else "no envelope")
        measured = failure or self._summary()
        delay = 0.0 if self._met_since is None else self._met_since - self._expectation.start
        if delay > 0 and (failure or self._expectation.within):
            measured += f"; met after {delay:.2f} s"
        return Result(self._name, self._wording(), measured, "fail" if failure else "pass")

    def _judge_until(self, time: float) -> None:
        since, subject = self._in_force or (self._due, None)
        problem = ""
        if time - since > ENVELOPE_LIFETIME + _SAME_TIME:
            problem = f"no envelope from {since:.1f} s to {time:.1f} s"
        elif self._in_force and subject is None:
            problem = f"the envelope has no such estimate at {max(since, self._due):.1f} s"
        elif subject is not None:
            self._ranges = min(self._ranges[0], subject.assured_range), max(self._ranges[1], subject.assured_range)
            self._statuses.add(Status(subject.status))
            if not self._is_met(subject):
                seen = f"{subject.assured_range:.1f} m, {Status(subject.status).name}"
                problem = f"{seen} at {max(since, self._due):.1f} s"
        self._failure = self._failure or problem

    def _subject(self, envelope: Envelope, coverage: Sequence[Sector]) -> Subject:
        wanted = self._expectation.class_name, self._expectation.rule
        if self._expectation.bearing is not None:
            bearing, classes = (
                math.radians(self._expectation.bearing),
                wanted[:1] if wanted[0] else envelope.required_classes,
            )
            there = [each for each in coverage if each.class_name in classes and _contains(each, bearing)]
            return min(there, key=lambda each: each.assured_range, default=None)
        if not wanted[0]:
            return envelope
        return next((each for each in envelope.estimates if (each.class_name, each.rule) == wanted), None)

    def _is_met(self, subject: Subject) -> bool:
        expectation = self._expectation
        return (
            subject is not None
            and expectation.at_least <= subject.assured_range < (expectation.below or math.inf)
            and (not expectation.status or Status(subject.status).name in expectation.status)
        )

    def _summary(self) -> str:
        statuses = "/".join(status.name for status in sorted(self._statuses))
        ranges = " to ".join(f"{metres:.1f}" for metres in sorted(set(self._ranges)))
        return f"{ranges} m, {statuses}"

    def _wording(self) -> str:
        expectation = self._expectation
        conditions = [
            f"at least {expectation.at_least:g} m" if expectation.at_least else "",
            f"below {expectation.below:g} m" if expectation.below else "",
            "/".join(expectation.status),
        ]
        subject = f"{expectation.class_name} {expectation.rule}: " if expectation.class_name else ""
        if expectation.bearing is not None:
            subject = f"at {expectation.bearing:g} degrees, {subject}"
        start = f"within {expectation.within:g} s of" if expectation.within else "from"
        end = f"{expectation.end:g} s" if expectation.end else "the end"
        return f"{subject}{' and '.join(filter(None, conditions))} {start} {expectation.start:g} s until {end}"


def _contains(sector: Sector, bearing: float) -> bool:
    """Straight behind is both pi and -pi."""
    return any(sector.right <= bearing + turn <= sector.left for turn in (-math.tau, 0, math.tau))
