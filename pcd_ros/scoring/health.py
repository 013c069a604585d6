"""The health of one detector's inputs, and how far its reference reaches while they are as they are."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pcd_ros.scoring.channel import Channel
from pcd_ros.scoring.reference import Reference
from pcd_ros.sensors.clocks import LATENCY_SPREAD
from pcd_ros.sensors.monitor import InputHealth, TopicMonitor
from pcd_ros.sensors.notes import Note


class ChannelHealth:
    """Reads the monitors of a detector's own topics and of those that all detectors share."""

    def __init__(self, channel: Channel, reference: Reference, monitors: Sequence[TopicMonitor]) -> None:
        self._channel, self._detector, self._reference, self._monitors = channel, channel.detector, reference, monitors
        self._answers = next((each for each in monitors if each.topic == self._detector.detections_topic), None)
        self._sources = reference.sources
        if self._detector.reference_topic:
            self._sources = [each for each in monitors if each.topic == self._detector.reference_topic]

    @property
    def detector_period(self) -> float:
        """The seconds between its answers; 0 until that is known."""
        return self._answers.period if self._answers else 0.0

    def notes(self) -> Iterator[Note]:
        """What is odd about its detections."""
        offset, frame = self._channel.last.offset, self._detector.frame_word
        if abs(offset) > LATENCY_SPREAD:
            yield Note(
                "offset",
                f"its boxes show the scene {abs(offset):.2f} s {'before' if offset < 0 else 'after'} their stamps, "
                "by the range sensors' clock; they are scored against that time",
            )
        elif self._channel.stamps_are_own:
            yield Note("header", f"its stamps are not the {frame}s'; copy each {frame}'s header")
        if self._channel.last.mislabelled:
            yield Note("classes", self._channel.last.mislabelled)

    def expects_reference(self, now: float) -> bool:
        """Whether an input of its reference works, or has yet to start."""
        return any(each.alive(now) or not each.heard for each in self._sources)

    def reach(self, now: float, max_range: float) -> dict[str, float]:
        """By class, how far its reference could notice a miss now."""
        if not any(each.alive(now) for each in self._sources):
            return dict.fromkeys(self._reference.kinds.names, 0.0)
        if self._detector.reference_topic:
            return self._detector.reach() or dict.fromkeys(self._reference.kinds.names, max_range)
        return self._reference.reach(self._detector.field_of_view, now)

    def inputs(self, now: float) -> tuple[InputHealth, ...]:
        """The state of each input, with the problems that only scoring shows."""
        problems = {self._detector.detections_topic: self._channel.last.misplaced}
        can_be_scored = self._detector.field_of_view is not None or self._detector.reference_topic
        if self._channel.is_out_of_step and can_be_scored:
            problem = f"it has no data at the {self._detector.frame_word}s' stamps"
            problems |= {each.topic: problem for each in self._sources if each.alive(now)}
        problems |= self._reference.faults(self._detector.name, now)
        inputs = tuple(each.health(now, problems.get(each.topic, "")) for each in self._monitors)
        missing = self._detector.missing_input(now)
        return (*inputs, missing) if missing else inputs
