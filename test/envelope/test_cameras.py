import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from support.envelope import CLEAR, Vehicle, joined, traffic, vehicles_only

from pcd_ros.envelope.profile import save_profile
from pcd_ros.envelope.stage import EnvelopeStage
from pcd_ros.envelope.types import Status
from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.scoring.types import InputHealth, QualityReport

VIEWS = {"/front": (-0.5, 0.5), "/left": (0.3, 1.5), "/rear": (math.pi - 0.5, 0.5 - math.pi)}
SEEN_TO = {"/front": 50.0, "/left": 30.0, "/rear": 20.0}


class Ring:
    """Three cameras, each of which meets twenty flawless objects at its own distance."""

    def __init__(self, settings=None, has_images=True, detector="/detections", objects=20):
        self.stage = EnvelopeStage(settings or vehicles_only(), 0.0)
        self.course, self.silent, self._ticks = 0.0, set(), itertools.count()
        self._has_images, self._objects = has_images, objects
        self._inputs = (InputHealth("objects", "/objects", 0.0, 0.1), InputHealth("detections", detector, 0.0, 0.1))

    def drive(self, ticks=20):
        for tick in itertools.islice(self._ticks, ticks):
            now = tick / 10
            for name, view in VIEWS.items():
                if self._has_images and name not in self.silent:
                    self.stage.add_image_health(replace(CLEAR, stamp=now, frame_id=name, camera=name), now)
                met = Samples.of([SEEN_TO[name]] * self._objects, 0.9, time=now, track=range(self._objects))
                report = QualityReport(now, met if tick == 5 else NO_SAMPLES, inputs=self._inputs, reach=100.0)
                known = {"camera": name, "cameras": tuple(VIEWS), "has_images": self._has_images}
                self.stage.add_report(
                    replace(report, field_of_view=view, course=self.course, is_frame=True, **known), now
                )
            envelope = self.stage.update(now)
        return envelope

    def around(self):
        sectors = self.stage.coverage()
        assert [each.right for each in sectors] == [-math.pi] + [each.left for each in sectors[:-1]]
        assert sectors[-1].left == math.pi
        return [next(each.assured_range for each in sectors if each.left > at) for at in (-3, -1.5, 0, 0.4, 1, 2, 3)]


def test_each_bearing_has_the_range_of_its_best_camera_and_the_planner_that_of_the_course():
    ring = Ring()
    assert ring.drive().assured_range == 50
    assert ring.around() == [20, 0, 50, 50, 30, 0, 20]
    ring.course = math.pi
    envelope = ring.drive(1)
    assert envelope.assured_range == envelope.estimates[2].assured_range == 20


def test_a_fault_takes_only_the_bearings_of_its_camera():
    ring = Ring()
    ring.drive()
    ring.silent = {"/rear"}
    envelope = ring.drive()
    assert (envelope.status, envelope.assured_range) == (Status.OK, 50)
    assert envelope.warnings[0].startswith("/rear: camera silent")
    ring.silent = {"/front"}
    assert ring.drive().status == Status.FAULT
    assert ring.around() == [20, 0, 0, 30, 30, 0, 20]


@pytest.mark.parametrize("has_images", [True, False])
def test_a_profile_has_an_entry_for_each_camera(tmp_path, has_images):
    first = Ring(has_images=has_images)
    first.drive()
    save_profile(first.stage.profile(), tmp_path / "ring.yaml")
    settings = vehicles_only(profile=str(tmp_path / "ring.yaml"))
    ring = Ring(settings, has_images, objects=0)
    assert (ring.drive().status, ring.around()) == (Status.PRIOR, first.around())
    other = Ring(settings, has_images=False, detector="/other", objects=0)
    assert other.drive().assured_range == 0 and "not '/other'" in other.stage.profile_refusal


def test_a_table_of_several_cameras_keeps_them_apart():
    def seen_by(camera, bearing, samples):
        return replace(samples, camera=np.full(len(samples), camera), bearing=bearing + samples.track % 5 / 10 - 0.2)

    behind = joined(traffic(1, 40, 90), Samples.of([150.0], 0))  # a table without any miss assures nothing
    table = joined(seen_by("/rear", math.pi, behind), seen_by("/front", 0.0, traffic(2, 40, 40)))
    vehicle = Vehicle(as_table=True)
    assert 20 < vehicle.drive(40, table)[-1].assured_range < 36
    assert vehicle.stage.coverage()[0].assured_range > 50
