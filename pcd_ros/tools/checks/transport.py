"""How long messages take through the nodes, and how many never come. All times are on the bench's own clock."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np

from pcd_ros.outputs import topics
from pcd_ros.settings.expectations import Expectation
from pcd_ros.tools.checks.result import Result

ANSWERS = (topics.IMAGE_HEALTH, topics.DETECTIONS, topics.SAMPLES)  # each carries the stamp of its image
_PERCENTILE = 95


@dataclass
class Transport:
    """What the bench sent and what came back."""

    duration: float = 0.0  # s that were played
    lateness: float = 0.0  # s, the most by which the bench itself fell behind
    has_images: bool = True  # otherwise detections are timed, and counted as `images`
    images: int = 0
    envelopes: int = 0
    latencies: dict[str, list[float]] = field(default_factory=lambda: {topic: [] for topic in ANSWERS})
    _sent: dict[int, float] = field(default_factory=dict)

    @property
    def answers(self) -> tuple[str, ...]:
        """The topics on which a frame is answered. The first has an answer to every one."""
        return ANSWERS if self.has_images else (topics.SAMPLES,)

    def sent(self, stamp: float, when: float) -> None:
        """Note an image."""
        self.images += 1
        self._sent[_key(stamp)] = when

    def answered(self, topic: str, stamp: float, when: float) -> None:
        """Note one of the ANSWERS."""
        if (sent := self._sent.get(_key(stamp))) is not None:
            self.latencies[topic].append(when - sent)

    def deliveries(self) -> dict[str, tuple[int, int]]:
        """How many arrived, and of how many. The detector skips frames on purpose; the image statistics do not."""
        due = math.floor(self.duration * topics.ENVELOPE_RATE)
        kind, answered = "images" if self.has_images else "frames", len(self.latencies[self.answers[0]])
        counts = {kind: (answered, self.images), "envelopes": (self.envelopes, due)}
        return {name: (min(arrived, total), total) for name, (arrived, total) in counts.items()}

    def latency(self, topic: str, percentile: float = _PERCENTILE) -> float:
        """Seconds from an image to its answer on a topic; infinite if none came."""
        return float(np.percentile(self.latencies[topic], percentile)) if self.latencies[topic] else math.inf


def judge_transport(name: str, expectation: Expectation, transport: Transport | None) -> Result:
    """The verdict on `max_latency` and `min_delivered`. A replay has no transport to judge."""
    expected, measured, met = [], [], True
    if expectation.max_latency:
        expected.append(f"{_PERCENTILE} % of samples within {expectation.max_latency:g} s of their image")
        if transport:
            latency = transport.latency(topics.SAMPLES)
            measured.append(f"{latency:.3f} s" if math.isfinite(latency) else "no samples")
            met &= latency <= expectation.max_latency
    if expectation.min_delivered:
        expected.append(f"{100 * expectation.min_delivered:g} % of images and envelopes arrive")
        for kind, (arrived, total) in transport.deliveries().items() if transport else ():
            measured.append(f"{arrived} of {total} {kind}")
            met &= arrived >= expectation.min_delivered * total
    if transport is None:
        return Result(name, "; ".join(expected), "only a live run can tell", "skip")
    return Result(name, "; ".join(expected), ", ".join(measured), "pass" if met else "fail")


def _key(stamp: float) -> int:
    """Stamps are matched to 0.1 ms, since some pass through a float on their way."""
    return round(stamp * 1e4)
