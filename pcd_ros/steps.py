"""What each of the three nodes does with its input, without ROS and without a clock. pipeline.py joins the three."""

from __future__ import annotations

import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from pcd_ros.detector.views import View, Views
from pcd_ros.errors import InputError
from pcd_ros.messages import Packet
from pcd_ros.outputs import pack, topics
from pcd_ros.scoring.types import HEARTBEAT, QualityReport
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.image_health import ImageMonitor
from pcd_ros.sensors.monitor import InputHealth
from pcd_ros.sensors.notes import Note
from pcd_ros.sensors.topics import Selection
from pcd_ros.sensors.types import CameraTopics, Detections, Frame, ImageHealth, Links, Role
from pcd_ros.settings import Settings

if TYPE_CHECKING:
    from pcd_ros.envelope.profile import Profile
    from pcd_ros.scoring.stage import QualityStage

SLOW_START = 10.0  # s; loading the compiled kernels takes less than one
POLL_RATE = 20  # Hz: twice the rate of the quality stage's heartbeat, so that no beat is a whole period late
CAMERA_ROLES = (Role.IMAGE, Role.CAMERA_INFO, Role.DETECTIONS, Role.REFERENCES)


def needs_detector(settings: Settings) -> bool:
    """Whether any camera is left to the built-in detector."""
    inputs = settings.inputs
    return inputs.reads_cameras and not (inputs.detections and all(inputs.detections))


def load_quality_stage() -> type[QualityStage]:
    """Import it and load its kernels, which the other nodes and a table's replay can do without."""
    from pcd_ros.compiled import load_kernels
    from pcd_ros.scoring.stage import QualityStage

    text = "pcd: compiling the tracker, once after each installation; this can take a minute"
    notice = threading.Timer(SLOW_START, lambda: print(text, file=sys.stderr))
    notice.start()
    try:
        load_kernels()
    finally:
        notice.cancel()
    return QualityStage


def with_detections(cameras: Sequence[CameraTopics], resolve: Callable[[str], str]) -> dict[str, CameraTopics]:
    """The cameras by name, each with the topic of its detections. `resolve` gives the full name of one of ours."""
    return {
        each.name: replace(
            each, detections=each.detections or resolve(topics.of_camera(topics.DETECTIONS, each, cameras))
        )
        for each in cameras
    }


@dataclass(frozen=True)
class Shot:
    """One camera's frame, measured, with all that a detector needs."""

    camera: CameraTopics
    frame: Frame
    health: ImageHealth
    header: Any  # of the messages about this frame
    view: View


class CameraStep:
    """Images and the cameras' geometry in; shots out."""

    ROLES = (Role.IMAGE, Role.CAMERA_INFO, Role.TF, Role.TF_STATIC)

    def __init__(self, settings: Settings, detector: str) -> None:
        """`detector` is the identity of the built-in one."""
        self._detector, self._views = detector, Views(settings)
        self._cameras: dict[str, CameraTopics] = {}  # by image topic
        self._monitors: dict[str, ImageMonitor] = {}

    def expect(self, cameras: Iterable[CameraTopics]) -> None:
        """Say which topics make up each camera."""
        self._cameras = {camera.image: camera for camera in cameras}

    def receive(self, packet: Packet, data: object) -> Shot | None:
        """Take any decoded message. Only a frame gives a shot."""
        if isinstance(data, Camera | Links):
            self._views.receive(data, packet.topic)
        if not isinstance(data, Frame) or not (camera := self._cameras.get(packet.topic)):
            return None
        if camera.name not in self._monitors:
            self._monitors[camera.name] = ImageMonitor(camera.detections or self._detector, camera.name)
        view = self._views.of(data, camera.camera_info)
        health = self._monitors[camera.name].measure(data, view.turns, view.horizon)
        return Shot(camera, data, health, pack.image_header(packet.message, data), view)


class QualityStep:
    """The quality stage, whose reports here gain what only the choice of topics and their decoding can tell."""

    def __init__(self, settings: Settings, now: float, resolve: Callable[[str], str]) -> None:
        self._stage, self._resolve = load_quality_stage()(settings, now), resolve
        self._refusals: Mapping[str, str] = {}
        self._faults: Mapping[str, str] = {}
        self._frame_ids: dict[str, str] = {}  # of each camera's latest image
        self.expect(Selection())

    @property
    def skipped(self) -> Counter[str]:
        """What was decoded but could not be used, by cause."""
        return self._stage.skipped

    @property
    def warnings(self) -> dict[str, str]:
        """By topic, what the stage has found to be odd, and has mended."""
        return self._stage.warnings

    def notes(self) -> Iterator[tuple[str, Note]]:
        """The same warnings one by one, each with its topic."""
        return self._stage.notes()

    def expect(self, selection: Selection) -> None:
        """Take the choice of topics, whenever it changes."""
        self._selection = selection
        self.cameras = with_detections(selection.cameras, self._resolve)
        # By topic, the camera of each that carries the built-in detector's answers.
        self.own_detections = {
            self.cameras[camera.name].detections: camera.name for camera in selection.cameras if not camera.detections
        }
        self._roles = selection.roles | dict.fromkeys(self.own_detections, Role.DETECTIONS)
        cameras = tuple(self.cameras.values())
        if selection.detectors_3d:
            self._stage.expect_3d(self._roles, selection.detectors_3d, cameras)
        else:
            self._stage.expect(self._roles, cameras)

    def learn(self, refusals: Mapping[str, str], faults: Mapping[str, str]) -> None:
        """Take, by topic, why its latest message could not be decoded, and what misleads in those that can."""
        self._refusals, self._faults = refusals, faults

    def receive(self, topic: str, data: Any, now: float) -> list[QualityReport]:
        """Take a decoded message, or an ImageHealth under its image topic, and give the reports that are now due."""
        if isinstance(data, ImageHealth):
            self._frame_ids[topic] = data.frame_id
        if topic in self._roles and not self._is_stray(topic, data):
            self._stage.receive(topic, data, now)
        return self.poll(now)

    def poll(self, now: float) -> list[QualityReport]:
        """The reports that are due. Call it at POLL_RATE."""
        return list(map(self._explained, self._stage.poll(now)))

    def finish(self, now: float) -> list[QualityReport]:
        """The reports that still wait, at the end of a recording."""
        return list(map(self._explained, self._stage.finish(now)))

    def _is_stray(self, topic: str, data: Any) -> bool:
        """While cameras appear, the detector node may still have another first camera, and its answers here."""
        if topic not in self.own_detections or not isinstance(data, Detections):
            return False
        return self._frame_ids.get(self.own_detections[topic], data.frame_id) != data.frame_id

    def _explained(self, report: QualityReport) -> QualityReport:
        """With why an input was not found, why a silent one is of no use, and what misleads in one that decodes."""
        camera = self.cameras.get(report.camera, CameraTopics())
        if not (self._selection.lacking or self._refusals or self._faults):
            return report
        inputs = [
            InputHealth(role.value, "", 0.0, 0.0, problem)
            for (role, topic), problem in self._selection.lacking.items()
            if _concerns(camera, role, topic) or not camera.name
        ]
        faults = {
            topic: fault
            for topic, fault in self._faults.items()
            if topic in self._roles and _concerns(camera, self._roles[topic], topic)
        }
        for each in report.inputs:
            problem = faults.pop(each.topic, "") or self._refusal_of(each, camera)
            inputs.append(replace(each, problem=problem) if problem else each)
        inputs += [InputHealth(self._roles[topic].value, topic, 0.0, 0.0, fault) for topic, fault in faults.items()]
        return replace(report, inputs=tuple(inputs))

    def _refusal_of(self, health: InputHealth, camera: CameraTopics) -> str:
        """Why the messages of an input that the stage goes without could not be decoded."""
        if health.role == Role.CAMERA_INFO:  # it is never silent, and is listed only while there is none
            return self._refusals.get(camera.camera_info, "")
        # The watchdog counts on for a heartbeat, and must have the cause by the time that it finds a silence.
        return self._refusals.get(health.topic, "") if health.is_silent(after=HEARTBEAT) else ""


def _concerns(camera: CameraTopics, role: Role, topic: str) -> bool:
    """Whether a topic is this camera's, or all cameras'. An empty one is that of each camera that has none."""
    return role not in CAMERA_ROLES or getattr(camera, role.value) == topic


class EnvelopeStep:
    """The envelope stage, which here refuses to start from a profile of another detector or camera."""

    def __init__(self, settings: Settings, now: float, earlier: Profile | None = None) -> None:
        from pcd_ros.envelope.stage import EnvelopeStage  # slow to import, and the other steps do without it

        self.stage = EnvelopeStage(settings, now, earlier=earlier)
        self._under_way, self._scores_cameras = False, not settings.inputs.detections_3d
        self._pictured: set[str] = set()  # the cameras whose identity has come; it may come after their samples

    def receive(self, data: QualityReport | ImageHealth, now: float) -> None:
        """A profile that stops fitting later, as when a driver changes the image size, is only set aside."""
        if isinstance(data, ImageHealth):
            if self._scores_cameras:
                self.stage.add_image_health(data, now)
                self._pictured.add(data.camera)
            return
        self.stage.add_report(data, now)
        if data.is_frame and not self._under_way:  # only a report tells of the cameras that are still to come
            if self.stage.profile_refusal:
                raise InputError(self.stage.profile_refusal)
            self._under_way = len(data.samples) > 0 and (data.camera in self._pictured or not data.has_images)
