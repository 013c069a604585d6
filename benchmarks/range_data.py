"""Decoded drives for the quality stage, with a detector made from the labels in place of images."""

from dataclasses import dataclass, replace

import numpy as np

from pcd_ros.recordings.bag import Bag
from pcd_ros.recordings.labels import Labels, read_labels
from pcd_ros.scoring.stage import QualityStage
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.topics import choose_inputs
from pcd_ros.sensors.types import (
    CameraTopics,
    Cloud,
    Detections,
    ImageHealth,
    ImageReferences,
    Motion,
    Objects,
    RadarReturns,
    Role,
)
from pcd_ros.settings import Settings
from pcd_ros.simulation.drive import Drive
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.tools.evaluation.labelled import rows_at

ROLES = {
    ImageHealth: Role.IMAGE,
    Cloud: Role.LIDAR,
    RadarReturns: Role.RADAR,
    Motion: Role.MOTION,
    Detections: Role.DETECTIONS,
    Objects: Role.OBJECTS,
    ImageReferences: Role.REFERENCES,
}


@dataclass(frozen=True)
class Recording:
    """(now, topic, data) in order, the truth, and the cameras' topics."""

    events: list
    labels: Labels
    cameras: tuple[CameraTopics, ...]

    @property
    def start(self):
        return self.events[0][0]

    def without(self, *roles, between=(0, np.inf)):
        def silent(now, data):
            return ROLES.get(type(data)) in roles and between[0] <= now - self.start < between[1]

        return replace(self, events=[event for event in self.events if not silent(event[0], event[2])])

    def changed(self, kind, change):
        """With `change(now, topic, data)`, a list of events, in place of each event of this type."""
        events = [new for event in self.events for new in (change(*event) if isinstance(event[2], kind) else [event])]
        return replace(self, events=sorted(events, key=lambda event: event[0]))

    def labels_of(self, camera):
        return self.labels[(self.labels.camera == "") | (self.labels.camera == camera.name)]

    def of(self, camera):
        """With one of its cameras alone."""
        others = {topic for each in self.cameras if each != camera for topic in vars(each).values()}
        return Recording([event for event in self.events if event[1] not in others], self.labels_of(camera), (camera,))

    def seen(self, within=np.inf, shift=lambda elapsed: (0, 0)):
        """With a detector that finds every label nearer than `within`, `shift` pixels off."""
        cameras = {camera.image: (camera.detections, self.labels_of(camera)) for camera in self.cameras}

        def detect(now, topic, image):
            answers, labels = cameras[topic]
            labels = labels[rows_at(labels.time, image.stamp)]
            found = labels[(labels.distance < within) & (labels.occluded < 2)]
            box = found.box + np.tile(shift(now - self.start), 2)
            detections = Detections(image.stamp, image.frame_id, box, np.full(len(found), 0.95), found.class_name)
            return [(now, topic, image), (now, answers, detections)]

        return self.changed(ImageHealth, detect)

    def stage(self, settings):
        """A quality stage that expects this recording's topics."""
        stage = QualityStage(settings, self.start)
        stage.expect({topic: ROLES[type(data)] for _, topic, data in self.events if type(data) in ROLES}, self.cameras)
        return stage

    def through(self, stage):
        """The stage's reports, as they come."""
        for now, topic, data in self.events:
            stage.receive(topic, data, now)
            yield from stage.poll(now)
        yield from stage.finish(now)


def simulated(scenario, truth=False):
    """The drive that a scenario's tree describes; with `truth`, its 3D boxes in place of LiDAR and radar."""
    drive = Drive(Scenario.model_validate(scenario), images=False)
    unused = (Role.LIDAR, Role.RADAR) if truth else (Role.OBJECTS,)
    packets = (packet for packet in drive.packets() if drive.roles[packet.topic] not in unused)
    return _decoded(packets, drive.roles, drive.cameras, drive.labels())


def recorded(path):
    """A bag, with the labels beside it: one table, or one for each camera."""
    with Bag(path) as bag:
        selection = choose_inputs(bag.topics, Settings().inputs, bag.peek)
        tables = []
        for camera in selection.cameras:
            part = f".{camera.name.split('/')[2]}" if selection.cameras[1:] else ""
            labels = read_labels(path.with_name(f"{path.name}{part}.labels.csv"))
            tables.append(vars(labels) | {"camera": np.full(len(labels), camera.name)})
        labels = Labels(**{name: np.concatenate([table[name] for table in tables]) for name in tables[0]})
        wanted = [topic for topic, role in selection.roles.items() if role is not Role.IMAGE]
        return _decoded(bag.packets(wanted), selection.roles, selection.cameras, labels)


def image_at(stamp, frame_id="camera", width=960, height=540):
    return ImageHealth(stamp, frame_id, width, height, 0.5, 0.2, 0.1, False)


def _decoded(packets, roles, cameras, labels):
    events, intake = [], Intake(Settings(), cameras)
    images = {camera.camera_info: camera.image for camera in cameras}
    for packet in packets:
        data = intake.decode(roles[packet.topic], packet)
        events.append((packet.time, packet.topic, data))
        if isinstance(data, Camera):
            image = image_at(data.stamp, data.frame_id, data.width, data.height)
            events.append((packet.time, images[packet.topic], image))
    names = ["/detections", *(f"/detections_{number}" for number in range(1, len(cameras)))]
    cameras = tuple(replace(camera, detections=name) for camera, name in zip(cameras, names, strict=True))
    return Recording(events, labels, cameras)
