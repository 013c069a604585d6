"""The quality stage: detections and a reference in; for each camera, samples and the health of its inputs out."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from pcd_ros.compiled import load_kernels
from pcd_ros.errors import InputError
from pcd_ros.scoring.camera.scorers import BoxScorer, Scored, Scorer, TrackScorer
from pcd_ros.scoring.channel import Channel, Mount
from pcd_ros.scoring.history import History
from pcd_ros.scoring.monitor import LOST, OVERDUE, TopicMonitor
from pcd_ros.scoring.types import ClassReach, InputHealth, QualityReport
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.clocks import ClockAligner
from pcd_ros.sensors.transforms import TransformTree
from pcd_ros.sensors.types import (
    CameraTopics,
    Cloud,
    Detections,
    ImageHealth,
    ImageReferences,
    Links,
    Motion,
    Objects,
    RadarReturns,
    Role,
)
from pcd_ros.settings import Settings
from pcd_ros.world.kinds import Kinds
from pcd_ros.world.world import Snapshot, Working, World

HEARTBEAT = 0.095  # s; a little under the period of the timers that poll
STARTING = 1.0  # s after the first frame in which CameraInfo and tf may still be on their way
OUT_OF_STEP = 5  # frames in a row without range data of their time, before that is a fault
NOTED_OFFSET = 0.15  # s; more than a sweep's time can explain
SHARED_ROLES = (Role.LIDAR, Role.RADAR, Role.MOTION, Role.OBJECTS)
WATCHED = (*SHARED_ROLES, Role.IMAGE, Role.DETECTIONS, Role.REFERENCES)

Measured = Cloud | RadarReturns | Motion | Objects


class QualityStage:
    """`now` is steady time of receipt. The stage reads no clock, so the same calls give the same reports."""

    def __init__(self, settings: Settings, now: float) -> None:
        load_kernels()
        self._settings, self._kinds, self._started = settings, Kinds(settings), now
        self._tree, self._clocks, self._ids = TransformTree(), ClockAligner(), itertools.count(1)
        self._skipped: Counter[str] = Counter()
        self._monitors: dict[str, TopicMonitor] = {}
        self._cameras: dict[str, CameraTopics] = {}
        self._mounts: dict[str, Mount] = {}
        self._channels: dict[str, Channel] = {}
        self._camera_of: dict[str, str] = {}  # by topic
        self._given: dict[str, History[ImageReferences]] = {}  # they may come just before the image that shows a loop
        self._paced: set[str] = set()  # the cameras without images whose CameraInfo comes with each frame
        self._reported_at: dict[str, float] = {}
        self._first_epoch = int(now * 1000) % 2**30  # differs after a respawn
        self._first_frame_at = math.inf
        self._early: dict[str, tuple[Measured, float]] = {}  # live, a sweep overtakes the image of its time
        self._start_afresh()
        self.expect({})

    @property
    def skipped(self) -> Counter[str]:
        """What could not be used, by cause."""
        return self._skipped + self._clocks.skipped

    @property
    def warnings(self) -> dict[str, str]:
        """By topic, what was found to be odd about it and has been mended."""
        warnings = dict.fromkeys(self._world.flipped_radars, "its Doppler is positive toward the radar; it is read so")
        for name, channel in self._channels.items():
            if channel.stamps_are_own:
                warnings[self._cameras[name].detections] = "its stamps are not the images'; copy each image's header"
            if abs(offset := channel.last.offset) > NOTED_OFFSET:
                warnings[self._cameras[name].detections] = (
                    f"its boxes show the scene {abs(offset):.2f} s {'before' if offset < 0 else 'after'} their stamps, "
                    "by the range sensors' clock; they are scored against that time"
                )
        return warnings

    def expect(self, roles: dict[str, Role], cameras: Sequence[CameraTopics] = ()) -> None:
        """Name the topics in use, so that one which never delivers is missed. Raises InputError for a bad class."""
        kept = {topic: each for topic, each in self._monitors.items() if each.heard and each.role in SHARED_ROLES}
        self._monitors = kept | {
            topic: self._monitors.get(topic) or TopicMonitor(role, topic, self._started)
            for topic, role in roles.items()
            if role in WATCHED
        }
        self._has_boxes = Role.OBJECTS in roles.values()
        if {Role.LIDAR, Role.RADAR} & set(roles.values()):
            self._kinds.require_every_class()
        self._range_sensors = [each for each in self._monitors.values() if each.role in (Role.LIDAR, Role.RADAR)]
        self._shared_reference = self._range_sensors + [
            each for each in self._monitors.values() if each.role is Role.OBJECTS
        ]
        before, self._cameras = self._cameras, {camera.name: camera for camera in cameras or [CameraTopics()]}
        self._camera_of = {topic: name for name, camera in self._cameras.items() for topic in vars(camera).values()}
        self._mounts = {
            name: self._mounts.get(name) or Mount(self._tree, self._settings.base_frame) for name in self._cameras
        }
        self._inputs_of = {
            name: [each for topic, each in self._monitors.items() if self._camera_of.get(topic, name) == name]
            for name in self._cameras
        }
        same = {name for name, camera in self._cameras.items() if before.get(name) == camera}
        self._channels = {name: self._channels[name] if name in same else self._channel(name) for name in self._cameras}

    def receive(
        self, topic: str, data: Measured | ImageHealth | Detections | ImageReferences | Camera | Links, now: float
    ) -> None:
        """Take in one decoded message of an expected topic."""
        if isinstance(data, Links):
            self._tree.add(data)
        elif isinstance(data, Camera):
            for name, camera in self._cameras.items():
                if camera.camera_info == topic:
                    self._add_model(name, data, now)
        elif monitor := self._monitors.get(topic):
            try:
                if self._use(topic, data, monitor, now):
                    monitor.beat(now)
            except InputError as error:
                monitor.refuse(str(error))
                self._skipped[f"{topic}: {error}"] += 1

    def poll(self, now: float) -> list[QualityReport]:
        """A report for each frame that the reference now covers or never will, or else a heartbeat if one is due."""
        reports = []
        for name, channel in self._channels.items():
            expected = channel.is_waiting and any(each.alive(now) or not each.heard for each in self._reference(name))
            while channel.is_due(now, expected):
                reports.append(self._report(name, now, *channel.score_next(now)))
            if now - self._reported_at.get(name, -math.inf) >= HEARTBEAT:
                reports.append(self._report(name, now, channel.stamp))
        return reports

    def finish(self, now: float) -> list[QualityReport]:
        """The reports of what still waits, at the end of a recording."""
        reports = []
        for name, channel in self._channels.items():
            while channel.is_waiting:
                reports.append(self._report(name, now, *channel.score_next(now)))
            if len(samples := channel.finish(now)):
                reports.append(self._report(name, now, channel.stamp, Scored(samples), is_frame=False))
        return reports

    def _start_afresh(self) -> None:
        self._world = World(self._settings, self._kinds, self._ids, self._skipped)
        self._snapshots: History[Snapshot] = History()
        self._channels = {name: self._channel(name) for name in self._cameras}

    def _channel(self, name: str) -> Channel:
        camera = self._cameras[name]
        scorer: Scorer = TrackScorer(self._snapshots, self._kinds, name)
        if camera.references:
            scorer = BoxScorer(self._given.setdefault(name, History()), name)
        built_in = camera.detections.lstrip("/") not in {
            topic.lstrip("/") for topic in self._settings.inputs.detections
        }
        return Channel(camera, self._mounts[name], scorer, built_in, self._skipped)

    def _use(
        self, topic: str, data: Measured | ImageHealth | Detections | ImageReferences, monitor: TopicMonitor, now: float
    ) -> bool:
        """Whether the message shows that its sensor works."""
        name = self._camera_of.get(topic, "")
        if isinstance(data, ImageHealth):
            return self._add_image(name, data, now)
        if isinstance(data, Detections):
            if not self._cameras[name].image and data.stamp != self._channels[name].stamp and name not in self._paced:
                self._add_frame(name, data.stamp, now)
            return self._channels[name].add_detections(data, monitor.alive(now), now)
        if isinstance(data, ImageReferences):
            self._given[name].add(data.stamp, data)
            return True
        if (stamp := self._clocks.align(topic, data.stamp, now)) is None:
            if early := math.isinf(self._first_frame_at):  # no stamp can be placed yet, through no fault of the sensor
                self._early[topic] = data, now
            return early
        framed = data.frame_id or not isinstance(data, Motion)
        pose = self._tree.lookup(self._settings.base_frame, data.frame_id, stamp) if framed else np.eye(4)
        snapshot = self._world.add(topic, data, stamp, np.ascontiguousarray(pose), self._working(now))
        if snapshot and not self._world.ego.problem:
            self._snapshots.add(snapshot.stamp, snapshot)
        if self._world.ego.problem and self._snapshots.stamps:  # nothing can be scored until the two agree again
            self._snapshots = History()
            self._channels = {name: self._channel(name) for name in self._cameras}
        return True

    def _add_model(self, name: str, model: Camera, now: float) -> None:
        """In a log without images, a CameraInfo that comes with each frame stands for the image."""
        before = self._mounts[name].model
        self._mounts[name].add(model)
        if not self._cameras[name].image and before and before.stamp != model.stamp:
            if name in self._paced or model.stamp > self._channels[name].stamp:
                self._add_frame(name, model.stamp, now)
            self._paced.add(name)

    def _add_image(self, name: str, image: ImageHealth, now: float) -> bool:
        mount = self._mounts[name]
        if mount.size and mount.size[:2] != (image.width, image.height):
            self._channels[name] = self._channel(name)  # its past is in other pixels
        mount.add(image)
        return self._add_frame(name, image.stamp, now)

    def _add_frame(self, name: str, stamp: float, now: float) -> bool:
        jumps = self._clocks.jumps
        if (aligned := self._clocks.observe_camera(name, stamp, now)) is None:
            return False
        if self._clocks.jumps != jumps:
            self._tree.forget_moving()
            self._start_afresh()
        self._first_frame_at = min(self._first_frame_at, now)
        self._channels[name].add_image(stamp, aligned - stamp, now)
        if self._mounts[name].view is None:
            self._mounts[name].look(aligned)
        early, self._early = self._early, {}
        for topic, (data, received) in early.items():
            if now - received < LOST and topic in self._monitors:
                with suppress(InputError):  # the next message will say so
                    self._use(topic, data, self._monitors[topic], received)
        return True

    def _working(self, now: float, patience: float = OVERDUE) -> Working:
        alive = [each for each in self._range_sensors if each.alive(now, patience)]
        return Working(*({each.topic for each in alive if each.role is role} for role in (Role.LIDAR, Role.RADAR)))

    def _reference(self, name: str) -> list[TopicMonitor]:
        """The inputs of a camera's reference."""
        if own := self._cameras[name].references:
            return [self._monitors[own]] if own in self._monitors else []
        return self._shared_reference

    def _reach(self, name: str, now: float) -> dict[str, float]:
        view, classes = self._mounts[name].view, self._kinds.names
        if not any(each.alive(now, LOST) for each in self._reference(name)):
            return dict.fromkeys(classes, 0.0)
        if self._cameras[name].references:
            return dict.fromkeys(classes, self._settings.reference.max_range)
        if self._has_boxes:
            return {each: self._world.box_reach(each) for each in classes}
        return self._world.reach(view.field_of_view if view else (-math.pi, math.pi), self._working(now, LOST))

    def _report(
        self, name: str, now: float, stamp: float, scored: Scored | None = None, is_frame: bool = True
    ) -> QualityReport:
        self._reported_at[name] = now
        camera, channel, view, ego = self._cameras[name], self._channels[name], self._mounts[name].view, self._world.ego
        reach, detector = self._reach(name, now), self._monitors.get(camera.detections)
        known, outcome = ego.known(self._clocks.time(now)), scored or Scored()
        return QualityReport(
            stamp,
            samples=outcome.samples,
            provisional=channel.last.provisional,
            inputs=self._health(name, now),
            calibration_fault=channel.last.turned,
            reach=max(reach.values()),
            speed=abs(ego.state.velocity) if known else None,
            field_of_view=view.field_of_view if view else (0.0, 0.0),
            detector_latency=channel.latency,
            detector_period=detector.period if detector else 0.0,
            epoch=self._first_epoch + self._clocks.jumps,
            is_frame=is_frame and scored is not None,
            camera=name,
            cameras=tuple(filter(None, self._cameras)),
            has_images=bool(camera.image or not name),
            class_reach=tuple(itertools.starmap(ClassReach, reach.items())),
            course=ego.state.course if known else 0.0,
            missed_obstacle=channel.last.missed_obstacle,
            references=outcome.references,
        )

    def _health(self, name: str, now: float) -> tuple[InputHealth, ...]:
        camera, channel, mount = self._cameras[name], self._channels[name], self._mounts[name]
        unplaced = mount.problem and not camera.references and now - self._first_frame_at >= STARTING
        problem = "it has no data at the images' stamps" * (channel.uncovered >= OUT_OF_STEP and not mount.problem)
        if disagreement := self._world.ego.problem:
            motion = (each.topic for each in self._monitors.values() if each.role is Role.MOTION)
            problem = f"it does not move as {next(motion, 'the twist')} says: {disagreement}"
        problems = {each.topic: problem for each in self._reference(name) if problem and each.alive(now)}
        problems[camera.detections] = channel.last.misplaced
        inputs = tuple(each.health(now, problems.get(each.topic, "")) for each in self._inputs_of[name])
        role = Role.TF if mount.model else Role.CAMERA_INFO
        return (*inputs, InputHealth(role.value, "", 0.0, 0.0, mount.problem)) if unplaced else inputs
