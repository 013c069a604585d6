"""Short simulated drives with a scripted 3D detector, through the whole pipeline."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from ruamel.yaml import YAML
from support.reference import CHEAP

from pcd_ros.envelope.types import Envelope
from pcd_ros.pipeline import Pipeline
from pcd_ros.samples import Samples
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.topics import choose_inputs
from pcd_ros.sensors.types import Objects
from pcd_ros.settings import Settings
from pcd_ros.simulation.drive import EPOCH, Drive
from pcd_ros.simulation.scenario import Scenario

BOXES, WITNESS, TRUTH = "/lidar/objects", "/camera/detections", "/truth/objects"
NO_RANGE_SENSORS = {"lidar": {"rate": 0}, "radar": {"rate": 0}, "poles": False}
REFERENCES = {  # what each adds to a scenario, and to the inputs
    "cloud": ({"lidar": CHEAP["lidar"]}, {}),
    "boxes": ({}, {"objects": TRUTH}),
    "boxes and cloud": ({"lidar": CHEAP["lidar"]}, {"objects": TRUTH}),
    "witness": ({"detector": {}}, {"detections": [WITNESS]}),
    "nothing": ({}, {}),
}


@dataclass(frozen=True)
class Driven:
    reports: list
    envelopes: list
    detections: list

    @property
    def samples(self):
        samples = Samples.join([report.samples for report in self.reports])
        return replace(samples, time=samples.time - EPOCH, scored_at=samples.scored_at - EPOCH)

    @property
    def evidence(self):
        return self.samples[self.samples.evidence]

    @property
    def ghosts(self):
        return [ghost for report in self.reports for ghost in report.refuted]


@cache
def _packets(text, reference):
    drive = Drive(
        Scenario.model_validate(NO_RANGE_SENSORS | REFERENCES[reference][0] | YAML(typ="safe").load(text)), images=False
    )
    return drive.topics, list(drive.packets())


def drive(text, reference, change=lambda topic, data: data, under_test=BOXES):
    """`change` is given each decoded message, and gives it back, another, or None."""
    topics, packets = _packets(text, reference)
    scored = {"detections_3d" if under_test == BOXES else "detections": [under_test]}
    settings = Settings(inputs=scored | REFERENCES[reference][1])
    first = {packet.topic: packet for packet in reversed(packets)}
    selection = choose_inputs(topics, settings.inputs, lambda topic: first[topic].message)
    assert not selection.problems
    pipeline, events = Pipeline(settings, selection, EPOCH), []
    for item in (pipeline.decode(packet) for packet in packets if packet.topic in selection.roles):
        events += pipeline.take(item._replace(data=change(item.topic, item.data)))
    events += pipeline.finish()
    of_type = ([each.data for each in events if isinstance(each.data, kind)] for kind in (QualityReport, Envelope))
    return Driven(*of_type, [each.data for each in events if each.topic == under_test and each.data is not None])


def rows_of(objects, kept):
    columns = {name: value[kept] for name, value in vars(objects).items() if isinstance(value, np.ndarray)}
    return replace(objects, **columns)


def places(objects: Objects):
    return objects.pose[:, 0, 3] + 1j * objects.pose[:, 1, 3]
