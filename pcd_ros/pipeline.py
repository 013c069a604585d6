"""The one wiring of the stages, for any number of cameras.

```
image ──► CameraStep ──► detector ──► QualityStep ──► EnvelopeStep
              └─────── image health ───────┴───────────────┘
```

On a vehicle each step of steps.py runs in a node, and DDS carries the arrows. Here they run in one process, in the
same order and at the same rates, with a packet's time for the time of receipt and a detector that takes no time.
Nothing flows back from the envelope, so a replay may run `Scoring` in one process and `concluded` in another.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from pcd_ros.messages import Packet
from pcd_ros.outputs import topics
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.topics import Selection
from pcd_ros.sensors.types import Detections
from pcd_ros.settings import Settings
from pcd_ros.steps import POLL_RATE, CameraStep, EnvelopeStep, QualityStep, Shot, with_detections
from pcd_ros.timing import Timings

SAME_TIME = 1e-6  # s, the resolution of seconds since 1970 in a float
POLLS_PER_TICK = POLL_RATE // topics.ENVELOPE_RATE
ENVELOPE_TOPIC, SAMPLES_TOPIC = topics.absolute(topics.ENVELOPE), topics.absolute(topics.SAMPLES)


class Detector(Protocol):
    """The built-in detector, which may work on frames that the other stages have not reached."""

    identity: str

    def submit(self, packet: Packet, shot: Shot) -> Callable[[], Detections]:
        """Start on a frame. The result waits for its detections."""


class Tick:
    """That an Envelope is due."""


class Event(NamedTuple):
    """Something that went through the pipeline: a decoded input, a Shot, Detections, a QualityReport or an Envelope.

    `Scoring` gives a Tick in place of each Envelope.
    """

    time: float
    topic: str  # its full name; for a Shot, the image's
    data: Any  # None for a packet that could not be used
    shot: Shot | None = None  # that the built-in detector's Detections answer


class Decoded(NamedTuple):
    """A packet that has been read, and that the stages have still to take in."""

    topic: str
    time: float
    data: Any
    answer: Callable[[], Detections] | None  # waits for the built-in detector
    refusals: dict[str, str]  # the intake's problems and faults, as of this packet
    faults: dict[str, str]


class Beat(NamedTuple):
    """One beat of a timer."""

    number: int
    time: float


class Timer:
    """Beats on whole fractions of a second of a recording's clock."""

    def __init__(self, rate: int, start: float) -> None:
        self._rate, self._next = rate, math.ceil((start - SAME_TIME) * rate)

    def due(self, before: float) -> Iterator[Beat]:
        """The beats that are still to come before a time."""
        while (now := self._next / self._rate) < before - SAME_TIME:
            self._next += 1
            yield Beat(self._next - 1, now)


class Scoring:
    """The steps before the envelope. Takes one packet at a time, and never looks ahead.

    The work is done while the events are iterated, so at each event the stages are as they were at its time.
    Without a `detector`, the cameras that have none of the user's get no detections.
    """

    def __init__(
        self,
        settings: Settings,
        selection: Selection,
        start: float,
        detector: Detector | None = None,
        timings: Timings | None = None,
    ) -> None:
        self.intake = Intake(settings, selection.cameras)
        self.cameras = with_detections(selection.cameras, topics.absolute)
        self.timings = timings or Timings()
        self._cameras = CameraStep(settings, detector.identity if detector else "")
        self._cameras.expect(selection.cameras)
        self._settings, self._selection, self._start = settings, selection, start
        self._detector = detector
        # In a log without images, a camera's frames are its detections.
        self._frame_topics = set(
            selection.detectors_3d or (each.image or each.detections for each in selection.cameras)
        )
        self._now, self._timer = start, Timer(POLL_RATE, start)

    @cached_property
    def quality(self) -> QualityStep:
        """Made when it is first needed, so that its slow loading runs beside the detector's first frames."""
        step = QualityStep(self._settings, self._start, topics.absolute)
        step.expect(self._selection)
        return step

    @property
    def warnings(self) -> dict[tuple[str, str], str]:
        """What is being mended or may be amiss now, by its topic and its subject."""
        notes = (*self.intake.notes(), *self.quality.notes())
        return {(topic, note.subject): note.text for topic, note in notes if not note.is_fault}

    @property
    def skipped(self) -> Counter[str]:
        """What could not be used, by cause."""
        return self.intake.skipped + self.quality.skipped

    def feed(self, packet: Packet) -> Iterator[Event]:
        """Advance to the time of a packet of the selected topics, and take it in."""
        return self.take(self.decode(packet))

    def advance(self, time: float) -> Iterator[Event]:
        """Do what the nodes' timers do before `time`. A tick at `time` itself waits for the packets of that time."""
        self._now = max(self._now, time)
        for beat, now in self._timer.due(self._now):
            yield from self._reported(self.timings.call("reference", self.quality.poll, now), now)
            if beat % POLLS_PER_TICK == 0:
                yield self._passed_on(Event(now, ENVELOPE_TOPIC, Tick()))

    def finish(self) -> Iterator[Event]:
        """Score what still waits, and run on to the tick that tells of it."""
        yield from self._reported(self.timings.call("reference", self.quality.finish, self._now), self._now)
        yield from self.advance(self._now + 1 / topics.ENVELOPE_RATE)

    def run(self, packets: Iterable[Packet], end: float = -math.inf) -> Iterator[Event]:
        """Feed every packet, advance to `end`, and finish."""
        for packet in packets:
            yield from self.feed(packet)
        yield from self.advance(end)
        yield from self.finish()

    def decode(self, packet: Packet) -> Decoded:
        """The first half of `feed`, which starts the detector on a frame. It changes nothing that a tick knows."""
        data = self.timings.call("decode", self.intake.decode, self._selection.roles[packet.topic], packet)
        shot = self.timings.call("reference", self._cameras.receive, packet, data)
        if data is not None and packet.topic in self._frame_topics:
            self.timings.end_frame("decode")
            self.timings.end_frame("reference")
        answer = self._detector.submit(packet, shot) if self._detector and shot and not shot.camera.detections else None
        return Decoded(packet.topic, packet.time, shot or data, answer, dict(self.intake.problems), self.intake.faults)

    def take(self, item: Decoded) -> Iterator[Event]:
        """The second half of `feed`, for packets in the order in which they were decoded."""
        yield from self.advance(item.time)
        self.quality.learn(item.refusals, item.faults)
        yield self._passed_on(Event(self._now, item.topic, item.data))
        if isinstance(shot := item.data, Shot):
            yield from self._score(item.topic, shot.health)
            if item.answer:
                topic, detections = self.cameras[shot.camera.name].detections, item.answer()
                yield Event(self._now, topic, detections, shot)
                yield from self._score(topic, detections)
        elif item.data is not None:
            yield from self._score(item.topic, item.data)

    def _score(self, topic: str, data: Any) -> Iterator[Event]:
        return self._reported(self.timings.call("reference", self.quality.receive, topic, data, self._now), self._now)

    def _reported(self, reports: list[QualityReport], now: float) -> Iterator[Event]:
        for report in reports:
            yield self._passed_on(Event(now, SAMPLES_TOPIC, report))

    def _passed_on(self, event: Event) -> Event:
        return event


class Pipeline(Scoring):
    """All three steps."""

    def __init__(
        self,
        settings: Settings,
        selection: Selection,
        start: float,
        detector: Detector | None = None,
        timings: Timings | None = None,
    ) -> None:
        super().__init__(settings, selection, start, detector, timings)
        self.envelope = EnvelopeStep(settings, start)

    def _passed_on(self, event: Event) -> Event:
        return concluded(event, self.envelope, self.timings)


def concluded(event: Event, envelope: EnvelopeStep, timings: Timings) -> Event:
    """An event of `Scoring`, after the envelope has taken what it needs of it. A Tick has become its Envelope."""
    now, topic, data, _ = event
    if isinstance(data, Tick):
        event = Event(now, topic, timings.call("envelope", envelope.stage.update, now))
        timings.end_frame("envelope")
    elif isinstance(data, QualityReport):
        timings.call("envelope", envelope.receive, data, now)
    elif isinstance(data, Shot):
        timings.call("envelope", envelope.receive, data.health, now)
    return event
