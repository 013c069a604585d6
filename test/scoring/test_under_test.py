"""The stage with another kind of detector under test, on a vehicle that has no camera."""

from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np
import pytest
from support.reference import record

from pcd_ros.samples import Samples
from pcd_ros.scoring import stage as stage_module
from pcd_ros.scoring.history import COVERS
from pcd_ros.scoring.types import Scored
from pcd_ros.scoring.under_test import Arrival, DetectorUnderTest
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.types import ImageHealth, Objects, Role
from pcd_ros.settings import Settings

FOLLOWING = "{duration: 3, lidar: {rate: 0}, radar: {rate: 0}, actors: [{kind: sedan, x: 30, speed: 12}]}"


@dataclass(frozen=True)
class CounterTopics:
    name: str = "/count"


class Counting(DetectorUnderTest):
    """Says only how many objects there are. Every track is a hit while that is enough."""

    name = detections_topic = "/count"
    topics, frame_word, reference_topic = ("/count",), "count", ""
    has_images, answers_every_frame, field_of_view = False, True, (-np.pi, np.pi)

    def __init__(self, reference):
        self._snapshots = reference.snapshots

    def read(self, topic, data, latest):
        return Arrival(data.stamp, data)

    def ahead_of(self, stamp):
        return self._snapshots.latest - stamp + COVERS

    def score(self, stamp, answer):
        tracks = len(self._snapshots.nearest(stamp).tracks)
        return Scored(Samples.of([30.0] * tracks, float(len(answer.class_name) >= tracks), time=stamp))

    def finish(self):
        return Scored()


@pytest.mark.parametrize("clock", [0.0, 5000.0], ids=["one clock", "a clock of its own"])
def test_another_kind_is_scored_and_watched_without_any_camera(monkeypatch, clock):
    drive = record(FOLLOWING, truth=True).changed((Camera, ImageHealth), lambda *_: [])
    stage = replace(drive, cameras=()).stage(Settings())
    monkeypatch.setattr(stage_module, "detector_under_test", lambda topics, settings, reference: Counting(reference))
    objects = next(topic for _, topic, data in drive.events if isinstance(data, Objects))
    stage.expect({objects: Role.OBJECTS, "/count": Role.DETECTIONS}, [CounterTopics()])

    def counted(now, topic, data):
        found = ["vehicle"] if now - drive.start < 1.5 else []
        count = SimpleNamespace(stamp=data.stamp + clock, class_name=found, others=0)
        return [(now, topic, data), (now + 0.01, "/count", count)]

    counting = drive.changed(Objects, counted)
    reports = [each for each in counting.through(stage) if each.is_frame]
    samples = Samples.join([each.samples for each in reports])
    stamps = [data.stamp for _, topic, data in counting.events if topic == "/count"]
    assert [each.stamp for each in reports] == stamps
    assert samples.time[-1] == stamps[-1]
    assert (samples.quality[0], samples.quality[-1]) == (1, 0)
    assert (reports[-1].camera, reports[-1].has_images, reports[-1].reach) == ("/count", False, 250)

    later = stage.poll(counting.events[-1][0] + 0.5)[-1]
    assert {each.topic for each in later.inputs if each.is_silent()} >= {objects, "/count"}
    assert later.reach == 0
