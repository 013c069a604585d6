"""One rule says whether an input is late, in the quality stage and in the watchdog that reads its reports."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.range_data import image_at
from pcd_ros.envelope.watchdog import Watchdog
from pcd_ros.scoring.stage import QualityStage
from pcd_ros.sensors.monitor import TopicMonitor
from pcd_ros.sensors.types import CameraTopics, Detections, ImageReferences, Role
from pcd_ros.settings import Settings

ROLES = {"/image": Role.IMAGE, "/detections": Role.DETECTIONS, "/references": Role.REFERENCES}
BOXES, NUMBERS, NAMES = np.zeros((0, 4)), np.zeros(0), np.zeros(0, str)
MESSAGES = {
    "/image": image_at,
    "/detections": lambda stamp: Detections(stamp, "camera", BOXES, NUMBERS, NAMES),
    "/references": lambda stamp: ImageReferences(stamp, "camera", BOXES, NUMBERS, NAMES, np.zeros(0, int)),
}
PHASE = st.floats(0, 0.1)


def fault_times(arrivals, poll_phase, tick_phase):
    """With the nodes' timers, each at a phase of its own."""
    stage, watchdog, faults = QualityStage(Settings(), 0.0), Watchdog(0.0), []
    stage.expect(ROLES, [CameraTopics("/image", "", "/detections", "/references")])
    polls = [(now, "poll", 0) for now in np.arange(poll_phase, 4, 0.05).tolist()]
    ticks = [(now, "tick", 0) for now in np.arange(tick_phase, 4, 0.1).tolist()]
    for now, topic, stamp in sorted(arrivals + polls + ticks):
        if topic == "tick":
            faults += [now] if watchdog.check(now).faults else []
            continue
        if topic == "/image":
            watchdog.add_image_health(image_at(stamp), now)
        if topic != "poll":
            stage.receive(topic, MESSAGES[topic](stamp), now)
        for report in stage.poll(now):
            watchdog.add_report(report, now)
    return faults


def steady(period, delay):
    stamps = np.arange(0, 4, period).tolist()
    return [(stamp + delay * order, topic, 100 + stamp) for order, topic in enumerate(ROLES) for stamp in stamps]


@given(st.sampled_from(list(ROLES)), st.sampled_from([1 / 30, 0.1, 0.2, 0.5]), PHASE, PHASE, PHASE)
def test_a_silence_is_a_fault_within_half_a_second_and_a_period(silent, period, delay, poll_phase, tick_phase):
    arrivals = [each for each in steady(period, delay) if each[1] != silent or each[0] < 2]
    last = max(now for now, topic, _ in arrivals if topic == silent)
    assert period < fault_times(arrivals, poll_phase, tick_phase)[0] - last <= period + 0.5


@given(st.sampled_from(list(ROLES)), PHASE, PHASE, PHASE)
def test_two_lost_messages_are_no_fault(lossy, delay, poll_phase, tick_phase):
    arrivals = [each for each in steady(0.1, delay) if each[1] != lossy or not 101.95 < each[2] < 102.15]
    assert not fault_times(arrivals, poll_phase, tick_phase)


def test_an_outage_does_not_become_the_period():
    monitor = TopicMonitor(Role.LIDAR, "/points", 0.0)
    for now in (0.0, 0.1, 0.2, 9.0):
        monitor.beat(now)
    assert monitor.period == pytest.approx(0.1)
    for now in (9.4, 9.6):
        assert monitor.alive(now) == (now < 9.5) != monitor.health(now).is_silent()


def test_without_images_the_camera_is_neither_awaited_nor_blamed():
    watchdog = Watchdog(0.0, has_images=False)
    assert watchdog.check(0.5).awaited == "the quality node"
    assert ["quality node" in each.sentence for each in watchdog.check(5.0).faults] == [True]
