"""A bag through all three stages, in the order in which it was recorded."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from pcd_ros.errors import InputError
from pcd_ros.messages import Packet
from pcd_ros.outputs import pack, topics
from pcd_ros.outputs.scenes import RecentFrames, Scene
from pcd_ros.recordings.bag import Bag
from pcd_ros.recordings.bag_writer import BagWriter
from pcd_ros.replay.detection_cache import DetectionCache
from pcd_ros.replay.detectors import Detectors
from pcd_ros.replay.job import Job
from pcd_ros.replay.outcome import Outcome
from pcd_ros.replay.progress import Progress
from pcd_ros.replay.timeline import Timeline
from pcd_ros.replay.timing import Timings
from pcd_ros.samples import Samples
from pcd_ros.scoring.stage import QualityStage
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.image_health import ImageMonitor
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.topics import choose_inputs
from pcd_ros.sensors.types import CameraTopics, Detections, Frame, Links, Role
from pcd_ros.simulation.faults import inject

SCENES = 6  # frames in the report, one from each equal part of the drive
MAX_LOOKAHEAD = 200  # packets read ahead for the detector, which bounds memory when the camera is silent

Decoded = tuple[Packet, Any, Callable[[], Detections] | None]  # with its data and, for a frame, its detections


def replay_bag(job: Job, outputs: BagWriter, timings: Timings, progress: Progress, cache: Path) -> Outcome:
    """Find the bag's topics by type and run the chain over them."""
    with ExitStack() as stack:
        bag = stack.enter_context(Bag(job.path, job.start, job.end))
        selection = choose_inputs(bag.topics, job.settings.inputs, bag.peek)
        if selection.problems:
            raise InputError(f"{job.path}: {'; '.join(selection.problems.values())}")
        timeline = Timeline(job.settings, bag.span, outputs, timings, watch_inputs=True)
        detectors = None
        if not selection.topics(Role.DETECTIONS):
            stored = stack.enter_context(closing(DetectionCache(cache)))
            detectors = stack.enter_context(closing(Detectors(job.settings, stored, timings, job.cores)))
        chain = Chain(job, bag.span, selection.roles, detectors, timeline, timings, selection.cameras)
        packets = inject(bag.packets(selection.roles), job.settings, selection.roles)
        for now in chain.run(packets):
            progress.show(now, bag.span)
        return chain.outcome(bag.warnings)


class Chain:
    """The nodes' wiring, with bag time for the time of receipt and a detector that takes no time."""

    def __init__(
        self,
        job: Job,
        span: tuple[float, float],
        roles: dict[str, Role],
        detectors: Detectors | None,
        timeline: Timeline,
        timings: Timings,
        cameras: tuple[CameraTopics, ...],
    ) -> None:
        self._job, self._span, self._roles = job, span, roles
        self._detectors, self._timeline, self._timings = detectors, timeline, timings
        self._intake = Intake(job.settings, cameras)
        self._identity = detectors.stage.identity if detectors else cameras[0].detections
        self._monitor = ImageMonitor(self._identity)
        self._quality = QualityStage(job.settings, span[0])
        self._quality.expect(roles | ({topics.absolute(topics.DETECTIONS): Role.DETECTIONS} if detectors else {}))
        self._recent = RecentFrames()
        self._samples: list[Samples] = []
        self._detections: list[Detections] = []
        self._scenes: dict[int, Scene] = {}
        self._frames = self._judged = 0
        self._problems: dict[str, str] = {}  # by topic, as of the latest report

    def run(self, packets: Iterable[Packet]) -> Iterator[float]:
        """Feed the stages, and yield the time that has been reached."""
        now = self._span[0]
        for packet, data, detections in self._ahead(self._decode(packet) for packet in packets):
            now = max(now, packet.time)
            self._tick_until(now)
            if isinstance(data, Frame):
                self._take_frame(packet, data, detections, now)
            elif data is not None:
                self._take(packet.topic, data, now)
            yield now
        now = max(now, self._span[1])
        self._tick_until(now)
        self._pass_on(self._quality.finish(now), now)
        self._tick_until(now + 1 / topics.ENVELOPE_RATE)

    def outcome(self, warnings: list[str]) -> Outcome:
        """What the run gave. A bag of which no frame could be used is bad input."""
        skipped = self._intake.skipped + self._quality.skipped
        problems = [f"{topic}: {problem}" for topic, problem in self._problems.items() if problem]
        if not self._frames:
            raise InputError(f"{self._job.path}: no image can be used: {'; '.join(skipped) or 'there is none'}")
        detector: dict[str, Any] = {"detector": self._identity}
        frames = {"images": self._frames, "judged": self._judged}
        if self._detectors:
            detector |= {"model_sha256": self._detectors.stage.model_hash, "provider": self._detectors.stage.provider}
            frames |= {"inferred": self._detectors.inferred, "from_cache": self._detectors.reused}
        return Outcome(
            samples=Samples.join(self._samples),
            timeline=self._timeline,
            skipped=dict(skipped),
            warnings=warnings + problems,
            inputs={topic: role.value for topic, role in self._roles.items()},
            detector=detector,
            frames=frames,
            detections=self._detections,
            scenes=list(self._scenes.values()),
        )

    def _decode(self, packet: Packet) -> Decoded:
        with self._timings.piece("decode"):
            data = self._intake.decode(self._roles[packet.topic], packet)
        if isinstance(data, Frame):
            self._timings.end_frame("decode")
            return packet, data, self._detectors.submit(packet, data) if self._detectors else None
        if self._detectors and (isinstance(data, Camera) or (isinstance(data, Links) and data.static)):
            self._detectors.receive(packet, data)
        return packet, data, None

    def _ahead(self, decoded: Iterable[Decoded]) -> Iterator[Decoded]:
        """The same items, read far enough ahead that each lane of the detector has its next frame waiting."""
        wanted = 2 * self._detectors.lanes if self._detectors else 0
        waiting: deque[Decoded] = deque()
        frames = 0
        for item in decoded:
            waiting.append(item)
            frames += item[2] is not None
            while waiting and (frames >= wanted or len(waiting) > MAX_LOOKAHEAD):
                frames -= waiting[0][2] is not None
                yield waiting.popleft()
        yield from waiting

    def _take_frame(self, packet: Packet, frame: Frame, wait: Callable[[], Detections] | None, now: float) -> None:
        self._frames += 1
        self._timings.end_frame("reference")
        self._recent.add_image(packet)
        head = pack.image_header(packet.message, frame.stamp)
        with self._timings.piece("reference"):
            health = self._monitor.measure(frame)
        self._timeline.record(topics.IMAGE_HEALTH, now, pack.image_health_message(health, head))
        self._timeline.stage.add_image_health(health, now)
        if refusal := self._timeline.stage.profile_refusal:
            raise InputError(refusal)
        self._take(packet.topic, health, now)
        if wait:
            detections = wait()
            self._timeline.record(topics.DETECTIONS, now, pack.detections_message(detections, head))
            self._take(topics.absolute(topics.DETECTIONS), detections, now)

    def _take(self, topic: str, data: Any, now: float) -> None:
        if isinstance(data, Detections):
            self._recent.add_detections(data)
            if self._job.labels:
                self._detections.append(data)
        with self._timings.piece("reference"):
            self._quality.receive(topic, data, now)
        self._poll(now)

    def _tick_until(self, time: float) -> None:
        for now in self._timeline.due(time):
            self._poll(now)
            self._timeline.tick(now)

    def _poll(self, now: float) -> None:
        with self._timings.piece("reference"):
            reports = self._quality.poll(now)
        self._pass_on(reports, now)

    def _pass_on(self, reports: list[QualityReport], now: float) -> None:
        for report in reports:
            with self._timings.piece("envelope"):
                self._timeline.stage.add_report(report, now)
            self._timeline.record(topics.SAMPLES, now, pack.report_message(report, self._job.settings.base_frame))
            self._judged += report.is_frame
            self._problems = {each.topic: each.problem for each in report.inputs}
            if len(report.samples):
                self._samples.append(report.samples)
            if scene := self._recent.scene_of(report):
                self._keep(scene, now)

    def _keep(self, scene: Scene, now: float) -> None:
        """Of each part of the drive, the frame with the most scored objects."""

        def scored(each: Scene) -> int:
            return sum(not reference.unscored for reference in each.report.references)

        first, last = self._span
        part = min(int(SCENES * (now - first) / (last - first or 1)), SCENES - 1)
        if part not in self._scenes or scored(scene) > scored(self._scenes[part]):
            self._scenes[part] = scene
