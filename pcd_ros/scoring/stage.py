"""The quality stage: detections and a reference in; for each detector, samples and the health of its inputs out."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from pcd_ros.compiled import load_kernels
from pcd_ros.errors import InputError
from pcd_ros.scoring.boxes.under_test import BoxTopics
from pcd_ros.scoring.channel import Channel
from pcd_ros.scoring.detectors import NOT_FOUND_YET, DetectorTopics, detector_under_test
from pcd_ros.scoring.health import ChannelHealth
from pcd_ros.scoring.reference import WORLD_ROLES, Measured, Reference
from pcd_ros.scoring.types import HEARTBEAT, ClassReach, QualityReport, Scored
from pcd_ros.sensors.clocks import ClockAligner
from pcd_ros.sensors.monitor import SENT_ONCE, TopicMonitor
from pcd_ros.sensors.notes import Note, by_topic
from pcd_ros.sensors.types import CameraTopics, Fix, Links, Role
from pcd_ros.settings import Settings


class QualityStage:
    """`now` is steady time of receipt. The stage reads no clock, so the same calls give the same reports."""

    def __init__(self, settings: Settings, now: float) -> None:
        load_kernels()
        self._settings, self._started = settings, now
        self._skipped: Counter[str] = Counter()
        self._reference, self._clock = Reference(settings, self._skipped), ClockAligner()
        self._monitors: dict[str, TopicMonitor] = {}  # by topic
        self._topics: dict[str, DetectorTopics] = {}  # by the detector's name, as are the next two
        self._channels: dict[str, Channel] = {}
        self._reported_at: dict[str, float] = {}
        self._shared: dict[str, Any] = {}  # the fields that are the same in all reports of one poll
        self._first_epoch = int(now * 1000) % 2**30  # differs after a respawn
        self.expect({})

    @property
    def skipped(self) -> Counter[str]:
        """What could not be used, by cause."""
        return self._skipped + self._clock.skipped

    @property
    def warnings(self) -> dict[str, str]:
        """By topic, what was found to be odd about it and has been mended."""
        return by_topic(self.notes())

    def notes(self) -> Iterator[tuple[str, Note]]:
        """The same warnings one by one, each with its topic."""
        yield from self._reference.notes()
        for name, channel in self._channels.items():
            for note in self._health[name].notes():
                yield channel.detector.detections_topic, note

    def expect(self, roles: dict[str, Role], detectors: Sequence[DetectorTopics] = ()) -> None:
        """Name the topics in use, so that one which never delivers is missed. Raises InputError for a bad class."""
        kept = {topic: each for topic, each in self._monitors.items() if each.heard and each.role in WORLD_ROLES}
        self._monitors = kept | {
            topic: self._monitors.get(topic) or TopicMonitor(role, topic, self._started)
            for topic, role in roles.items()
            if role not in SENT_ONCE
        }
        self._reference.expect(self._monitors.values())
        chosen = {topics.name: topics for topics in detectors or [NOT_FOUND_YET]}
        self._channels = {name: self._channel_for(topics) for name, topics in chosen.items()}
        self._topics = chosen
        self._readers: dict[str, list[Channel]] = {}  # by topic
        for channel in self._channels.values():
            for topic in channel.detector.topics:
                self._readers.setdefault(topic, []).append(channel)
        self._health = {
            name: ChannelHealth(channel, self._reference, self._monitors_of(channel))
            for name, channel in self._channels.items()
        }

    def expect_3d(self, roles: dict[str, Role], names: Sequence[str], witnesses: tuple[CameraTopics, ...]) -> None:
        """As `expect`, for 3D detectors. A witness is watched as a reference is, and its images not at all."""
        watched: dict[str, Role] = {topic: role for topic, role in roles.items() if role is not Role.IMAGE}
        watched |= {topic: Role.REFERENCES for topic, role in roles.items() if role is Role.DETECTIONS}
        self.expect(watched, [BoxTopics(name, witnesses) for name in names])

    def receive(self, topic: str, data: Any, now: float) -> None:
        """Take in one decoded message of an expected topic."""
        if isinstance(data, Links):
            self._reference.tree.add(data)
            return
        if isinstance(data, Fix):
            self._reference.add_fix(data, now)
            return
        monitor = self._monitors.get(topic)
        try:
            if monitor and monitor.role in WORLD_ROLES:
                works = self._add_to_world(topic, data, now)
            else:
                taken = [self._add_to_channel(each, topic, data, now) for each in self._readers.get(topic, ())]
                works = all(taken)
        except InputError as error:
            self._skipped[f"{topic}: {error}"] += 1
            if monitor:
                monitor.refuse(str(error))
        else:
            if monitor and works:
                monitor.beat(now)

    def poll(self, now: float) -> list[QualityReport]:
        """A report for each frame that the reference now covers or never will, or else a heartbeat if one is due."""
        reports, self._shared = [], {}
        for name, channel in self._channels.items():
            expected = channel.is_waiting and self._health[name].expects_reference(now)
            while channel.is_due(now, expected):
                reports.append(self._report(name, now, *channel.score_next(now), is_frame=True))
            if now - self._reported_at.get(name, -math.inf) >= HEARTBEAT:
                reports.append(self._report(name, now, channel.stamp, Scored()))
        return reports

    def finish(self, now: float) -> list[QualityReport]:
        """The reports of what still waits, at the end of a recording."""
        reports, self._shared = [], {}
        for name, channel in self._channels.items():
            while channel.is_waiting:
                reports.append(self._report(name, now, *channel.score_next(now), is_frame=True))
            if len((rest := channel.finish(now)).samples) or rest.refuted:
                reports.append(self._report(name, now, channel.stamp, rest))
        return reports

    def _channel_for(self, topics: DetectorTopics) -> Channel:
        channel = self._channels.get(topics.name)
        if channel is None:
            return Channel(detector_under_test(topics, self._settings, self._reference), self._skipped)
        if topics != self._topics[topics.name]:
            channel.detector.expect(topics)
            channel.start_over()
        return channel

    def _monitors_of(self, channel: Channel) -> list[TopicMonitor]:
        """Those of its own topics, and of the topics that are no detector's."""
        own = channel.detector.topics
        return [each for topic, each in self._monitors.items() if topic in own or topic not in self._readers]

    def _add_to_world(self, topic: str, data: Measured, now: float) -> bool:
        """Whether the message shows that its sensor works."""
        if self._reference.is_another_cloud(topic, data) and self._clock.is_of_last_cycle(topic, data.stamp, now):
            self._reference.add(topic, data, data.stamp + self._clock.offset(topic), now)
            return False  # of a second LiDAR on this topic, or of one whose stamps have stopped
        stamp = self._align(topic, data.stamp, now, is_frame=False)
        if stamp is None:
            return False
        self._reference.add(topic, data, stamp, now)
        if self._reference.problem and self._reference.snapshots.stamps:
            self._forget_frames()
        return True

    def _add_to_channel(self, channel: Channel, topic: str, data: Any, now: float) -> bool:
        """Whether the message shows that its sensor or its detector works."""
        arrival, works = channel.detector.read(topic, data, channel.stamp), True
        if arrival.starts_over:
            channel.start_over()
        if arrival.frame is not None:
            aligned = self._align(channel.detector.name, arrival.frame, now, is_frame=True)
            works = aligned is not None
            if aligned is not None:
                channel.add_frame(arrival.frame, aligned, now)
        if arrival.answer is not None:
            was_alive = topic in self._monitors and self._monitors[topic].alive(now)
            works = channel.add_answer(arrival.answer, was_alive, now)
        return works

    def _align(self, source: str, stamp: float, now: float, is_frame: bool) -> float | None:
        """A stamp on the common clock. What was learnt on another timeline is dropped first."""
        timeline, jumps = self._clock.timeline, self._clock.jumps
        aligned = self._clock.align(source, stamp, now, is_frame)
        if self._clock.jumps != jumps:
            self._reference.tree.forget_moving()
        if self._clock.timeline != timeline:
            self._reference.start_over()
            self._forget_frames()
        return aligned

    def _forget_frames(self) -> None:
        self._reference.snapshots.clear()
        for channel in self._channels.values():
            channel.start_over()

    def _report(self, name: str, now: float, stamp: float, scored: Scored, is_frame: bool = False) -> QualityReport:
        self._reported_at[name] = now
        channel, health = self._channels[name], self._health[name]
        reach, self._shared = health.reach(now, self._settings.reference.max_range), self._shared or self._for_all(now)
        return QualityReport(
            stamp,
            samples=scored.samples,
            provisional=channel.last.provisional,
            inputs=health.inputs(now),
            calibration_fault=channel.last.turned,
            reach=max(reach.values()),
            field_of_view=channel.detector.field_of_view or (0.0, 0.0),
            detector_latency=channel.latency,
            detector_period=health.detector_period,
            is_frame=is_frame,
            camera=name,
            has_images=channel.detector.has_images,
            class_reach=tuple(itertools.starmap(ClassReach, reach.items())),
            missed_obstacle=channel.last.missed_obstacle,
            extinction=channel.last.extinction,
            unassured=channel.last.unassured or self._reference.unassured(now),
            ghosts=scored.ghosts,
            references=scored.references,
            refuted=scored.refuted,
            **self._shared,
        )

    def _for_all(self, now: float) -> dict[str, Any]:
        ego, (place_frame, place) = self._reference.world.ego, self._reference.place(now)
        speed_known = ego.known(self._clock.time(now))
        return {
            "speed": abs(ego.state.velocity) if speed_known else None,
            "course": ego.state.course if speed_known else 0.0,
            "curvature": ego.state.curvature if speed_known else 0.0,
            "free_path": self._reference.free_path(now),
            "place_frame": place_frame,
            "place": place,
            "epoch": self._first_epoch + self._clock.jumps,
            "cameras": tuple(filter(None, self._channels)),
        }
