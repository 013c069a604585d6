"""The pipeline step by step, as a closed loop drives it."""

from types import SimpleNamespace

import numpy as np
from support.replays import BETWEEN_TWO_CARS
from support.sensors import STAMP, detection, detections

from pcd_ros.envelope.types import Envelope
from pcd_ros.messages import Packet
from pcd_ros.pipeline import Pipeline
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.topics import Selection
from pcd_ros.sensors.types import Role
from pcd_ros.settings import Settings
from pcd_ros.simulation.drive import Drive
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.tools.replay.read_ahead import run_ahead


def started():
    scenario = Scenario.model_validate(BETWEEN_TWO_CARS)
    drive = Drive(scenario)
    packets = [packet for packet in drive.packets() if packet.topic in drive.roles]
    selection = Selection(drive.roles, cameras=tuple(drive.cameras))
    return lambda: Pipeline(scenario.settings(Settings()), selection, packets[0].time), packets


def told(events):
    """The ticks and the samples among the events."""
    ticks = [(each.time, each.data.assured_range) for each in events if isinstance(each.data, Envelope)]
    samples = [each.data.samples for each in events if isinstance(each.data, QualityReport)]
    return ticks, [(time, quality) for each in samples for time, quality in zip(each.time, each.quality, strict=True)]


def test_small_steps_tell_what_reading_ahead_tells_and_never_run_ahead_of_their_time():
    fresh, packets = started()
    pipeline, stepped, now = fresh(), [], packets[0].time
    for packet in packets:
        for time in np.linspace(now, packet.time, 3):
            events = list(pipeline.advance(time))
            assert all(each.time < time for each in events)
            stepped += events
        stepped += pipeline.feed(packet)
        now = packet.time
    stepped += pipeline.finish()

    ticks, samples = told(stepped)
    assert len(ticks) > 10
    assert len(samples) > 10
    assert (ticks, samples) == told(list(run_ahead(fresh(), packets, SimpleNamespace(lookahead=5))))


def test_a_warning_is_the_same_one_when_its_words_change():
    pipeline, warnings = Pipeline(Settings(), Selection({"/boxes": Role.DETECTIONS}), STAMP), {}
    for label in ("kite", "bench"):
        pipeline.decode(Packet.of("/boxes", STAMP, detections(detection(label))))
        warnings |= pipeline.warnings
    assert warnings == {("/boxes", "labels"): "no label so far is of a known class: 'bench'"}
