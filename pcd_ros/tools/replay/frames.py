"""Single frames of a finished replay, read again from its bags by their stamps."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from pcd_ros import assignment, boxes
from pcd_ros.messages import Packet
from pcd_ros.outputs.overlay import draw
from pcd_ros.recordings.bag import Bag
from pcd_ros.samples import Samples
from pcd_ros.scoring.types import ReferenceView
from pcd_ros.sensors.headers import UNREADABLE, stamp_and_frame
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.types import CameraTopics, Detections, Frame, Role
from pcd_ros.sensors.video import is_video
from pcd_ros.settings import Settings
from pcd_ros.settings.faults import IMAGE_KINDS
from pcd_ros.tools.replay.faults import with_faults
from pcd_ros.tools.replay.finished import cameras_of, input_of, settings_of

SAME_STAMP = 0.002  # s; tables hold times to a millisecond or better
JITTER = 1.0  # s by which the delay from a stamp to its recording may vary
ZOOM = 2.0  # the report shows two pictures side by side
KEY_FRAME_EVERY = 5.0  # s at most, with the usual encoders


def images_at(
    bag: Bag, summary: dict[str, Any], frames: Collection[tuple[str, float]]
) -> Iterator[tuple[str, float, Packet, Frame]]:
    """The camera, the stamp, the packet and the picture of each of `frames` that is found, as the detector got it."""
    settings = settings_of(summary)
    wanted = {camera: _Stamps(stamp for each, stamp in frames if each == camera) for camera in sorted(dict(frames))}
    # A fault depends on what came before it, so the drive has to be gone through from its beginning.
    # A closed loop kept its pictures with their faults in them.
    if "drive" not in summary and any(fault.kind in (*IMAGE_KINDS, "clock_jump") for fault in settings.faults.values()):
        roles = {topic: Role(role) for topic, role in summary["topics"].items() if topic in bag.topics}
        topics = [(each["image"], each["camera_info"], each["detections"]) for each in cameras_of(summary)]
        packets = with_faults(bag, settings, roles, [CameraTopics(*each) for each in topics])
    else:
        for topic, left in wanted.items():
            yield from _seek(bag, topic, left, Role.IMAGE, settings)
        packets = bag.packets(wanted)  # for what is left after a jump of the clock, or far from a key frame
    yield from _among(packets, wanted, Role.IMAGE, Intake(settings))


def replayed_part(source: Path, summary: dict[str, Any]) -> Bag:
    """The bag at `source` between the replay's --start and --end."""
    return Bag(source, *summary.get("window", ()))


def overlays_at(
    summary: dict[str, Any], samples: Samples, outputs: Path, frames: Collection[tuple[str, float]]
) -> Iterator[tuple[tuple[str, float], np.ndarray]]:
    """Those of `frames` that have an image, drawn with their samples. `outputs` is the bag that the replay wrote."""
    topic_of = {camera["image"]: camera["detections"] for camera in cameras_of(summary) if camera["image"]}
    if not (frames := [frame for frame in frames if frame[0] in topic_of]):
        return
    found: dict[tuple[str, float], Detections] = {}
    settings = settings_of(summary)
    with replayed_part(input_of(summary), summary) as bag, Bag(outputs) as ours:
        for camera in dict(frames):
            topic, stamps = topic_of[camera], _Stamps(stamp for each, stamp in frames if each == camera)
            answers = _seek(bag if topic in summary["topics"] else ours, topic, stamps, Role.DETECTIONS, settings)
            found |= {(camera, stamp): detections for _, stamp, _, detections in answers}
        for camera, stamp, _, frame in images_at(bag, summary, frames):
            here = samples[(samples.time == stamp) & (samples.camera == camera)]
            detections = found.get((camera, stamp)) or no_detections(stamp)
            yield (camera, stamp), draw(frame.bgr, detections, _views(here, detections), ZOOM)


def _views(samples: Samples, detections: Detections) -> list[ReferenceView]:
    """A sample keeps its detection's confidence. One that the bag does not show as it was gets a row past the end."""
    match = assignment.match(
        boxes.iou(samples.box, detections.box) * (samples.confidence[:, None] == detections.confidence)
    )
    match[(match < 0) & (samples.quality > 0)] = len(detections.box)
    columns = samples.track, samples.class_name, samples.distance, samples.box, match, samples.quality
    return [ReferenceView(*row) for row in zip(*columns, [""] * len(samples), strict=True)]


def no_detections(stamp: float) -> Detections:
    """Those of a frame in which nothing was found."""
    return Detections(stamp, "", np.zeros((0, 4)), np.zeros(0), np.zeros(0, str))


class _Stamps:
    """Those that are still to be found."""

    def __init__(self, stamps: Iterable[float]) -> None:
        self.left = np.unique(list(stamps))

    def near(self, stamp: float) -> np.ndarray:
        return np.abs(self.left - stamp) < SAME_STAMP

    def take(self, stamp: float) -> list[float]:
        near = self.near(stamp)
        taken, self.left = self.left[near], self.left[~near]
        return taken.tolist()


def _seek(
    bag: Bag, topic: str, stamps: _Stamps, role: Role, settings: Settings
) -> Iterator[tuple[str, float, Packet, Any]]:
    """The wanted packets that were recorded about when their stamps say, going by the topic's first delay."""
    first = next(bag.packets([topic]), None)
    if first is None:
        return
    delay, lead = first.time - _stamp_of(first), JITTER + KEY_FRAME_EVERY * is_video(first)
    intake = Intake(settings)
    for run in np.split(stamps.left, np.flatnonzero(np.diff(stamps.left) > lead + JITTER) + 1):
        if is_video(first):  # after a gap, a decoder that went on would smear the old picture into the new one
            intake = Intake(settings)
        packets = bag.packets([topic], (run[0] + delay - lead, run[-1] + delay + JITTER))
        for found in _among(packets, {topic: _Stamps(run)}, role, intake):
            stamps.take(found[1])
            yield found


def _among(
    packets: Iterable[Packet], wanted: Mapping[str, _Stamps], role: Role, intake: Intake
) -> Iterator[tuple[str, float, Packet, Any]]:
    """The wanted packets with their data. It reads no further than the last of them."""
    stream = (packet for packet in packets if packet.topic in wanted)
    while any(len(each.left) for each in wanted.values()) and (packet := next(stream, None)):
        stamps = wanted[packet.topic]
        needed = is_video(packet) or stamps.near(_stamp_of(packet)).any()
        if needed and isinstance(data := intake.decode(role, packet), Frame | Detections):
            yield from ((packet.topic, stamp, packet, data) for stamp in stamps.take(data.stamp))


def _stamp_of(packet: Packet) -> float:
    try:
        return stamp_and_frame(packet.message)[0] or packet.time
    except UNREADABLE:
        return packet.time
