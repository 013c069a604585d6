"""Decoded drives for the quality stage, with a detector made from the labels in place of images."""

from dataclasses import dataclass, replace

import numpy as np

from pcd_ros.evaluation.labelled import rows_at
from pcd_ros.recordings.bag import Bag
from pcd_ros.recordings.labels import Labels, read_labels
from pcd_ros.scoring.stage import ROLES
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.topics import choose_inputs
from pcd_ros.sensors.types import Detections, ImageHealth, Role
from pcd_ros.settings import Settings
from pcd_ros.simulation.drive import Drive
from pcd_ros.simulation.scenario import Scenario


@dataclass(frozen=True)
class Recording:
    """(now, topic, data) in order, and the truth."""

    events: list
    labels: Labels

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

    def seen(self, within=np.inf, shift=lambda elapsed: (0, 0)):
        """With a detector that finds every label nearer than `within`, `shift` pixels off."""

        def detect(now, topic, image):
            labels = self.labels[rows_at(self.labels.time, image.stamp)]
            found = labels[(labels.distance < within) & (labels.occluded < 2)]
            box = found.box + np.tile(shift(now - self.start), 2)
            detections = Detections(image.stamp, image.frame_id, box, np.full(len(found), 0.95), found.class_name)
            return [(now, topic, image), (now, "/detections", detections)]

        return self.changed(ImageHealth, detect)


def simulated(scenario, truth=False):
    """The drive that a scenario's tree describes; with `truth`, its 3D boxes in place of LiDAR and radar."""
    drive = Drive(Scenario.model_validate(scenario), images=False)
    unused = (Role.LIDAR, Role.RADAR) if truth else (Role.OBJECTS,)
    packets = (packet for packet in drive.packets() if drive.roles[packet.topic] not in unused)
    return Recording(_decoded(packets, drive.roles, Intake(Settings())), drive.labels())


def recorded(path):
    """A bag, with the labels beside it."""
    with Bag(path) as bag:
        selection = choose_inputs(bag.topics, Settings().inputs, bag.peek)
        wanted = [topic for topic, role in selection.roles.items() if role is not Role.IMAGE]
        events = _decoded(bag.packets(wanted), selection.roles, Intake(Settings(), selection.cameras))
    return Recording(events, read_labels(path.with_name(f"{path.name}.labels.csv")))


def image_at(stamp, frame_id="camera", width=960, height=540):
    return ImageHealth(stamp, frame_id, width, height, 0.5, 0.2, 0.1, False)


def _decoded(packets, roles, intake):
    events = []
    for packet in packets:
        data = intake.decode(roles[packet.topic], packet)
        events.append((packet.time, packet.topic, data))
        if isinstance(data, Camera):
            events.append((packet.time, "/image", image_at(data.stamp, data.frame_id, data.width, data.height)))
    return events
