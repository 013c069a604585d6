from dataclasses import replace

import numpy as np
import pytest

from benchmarks.long_drive import long_drive
from pcd_ros.causes import Cause
from pcd_ros.envelope.types import Status
from pcd_ros.metric.parts import Failure, rows_by_part
from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.tools.report.falls import falls
from pcd_ros.tools.report.headline import headline
from pcd_ros.tools.report.incidents import find_incidents

DRIVE = long_drive(hours=1 / 60, drops=2)
TIME = DRIVE.history.time
USUAL = Cause.UNRELIABLE_FARTHER.given()


def history_of(ranges, cause=USUAL, status=Status.OK):
    return replace(
        DRIVE.history,
        top_range=ranges,
        top_speed=np.sqrt(4 * np.maximum(ranges - 4, 0)),
        top_status=np.broadcast_to(status, 600),
        regime=np.zeros(600, int),
        explanation=[cause] * 600,
    )


def through(*corners):
    """The range at each tick, from pairs of a second and a range."""
    return np.interp(np.arange(600) / 10, corners[::2], corners[1::2])


def test_a_fall_is_over_a_third_within_ten_seconds_and_counts_once():
    assert [len(falls(through(10, 30, end, low))) for end, low in ((19, 19.9), (19, 20.1), (25, 19), (40, 0))] == [
        1,
        0,
        0,
        1,
    ]


def test_a_slow_slide_to_a_stop_with_status_ok_is_one_incident_from_where_it_began():
    history = history_of(through(10, 21, 34, 0))
    (incident,) = find_incidents(history, NO_SAMPLES)
    assert (incident["stop"], incident["fall"], incident["end"]) == (True, True, None)
    assert (incident["assured_range"], incident["began"]) == ([21, 0], TIME[100])
    text = headline(replace(DRIVE, history=history).findings() | {"cost": None})
    assert "ended with no range" in text and "1 fall and 1 stop" in text


def test_waiting_for_the_first_evidence_is_no_stop_but_evidence_that_leaves_no_range_is():
    ranges, waiting = np.repeat([0.0, 30], [200, 400]), np.where(TIME[200] > TIME, Status.NO_EVIDENCE, Status.OK)
    assert not find_incidents(history_of(ranges, status=waiting), NO_SAMPLES)
    (incident,) = find_incidents(history_of(ranges, status=Status.PRIOR), NO_SAMPLES)
    assert incident["stop"] and incident["end"] - incident["time"] == pytest.approx(20, abs=0.1)


def test_a_change_while_the_vehicle_is_held_is_no_further_stop():
    history = replace(history_of(np.repeat([30.0, 0], [100, 500])), regime=np.repeat([0, 1], 300))
    assert [(each["kind"], each["stop"]) for each in find_incidents(history, NO_SAMPLES)] == [
        ("drop", True),
        ("change", False),
    ]


def test_a_stop_that_outlasts_its_fault_is_an_incident_of_its_own():
    status = np.repeat([Status.OK, Status.FAULT, Status.NO_EVIDENCE], [100, 50, 450])
    fault, stop = find_incidents(history_of(np.repeat([30.0, 0], [100, 500]), status=status), NO_SAMPLES)
    assert (fault["kind"], fault["assured_range"], stop["time"], stop["stop"]) == ("fault", [30, 0], fault["end"], True)


@pytest.mark.parametrize("seed", range(20))
def test_every_stop_and_every_fall_lies_within_an_incident(seed):
    random = np.random.default_rng(seed)
    ranges = np.interp(np.arange(600), np.sort(random.uniform(0, 600, 30)), random.uniform(-10, 50, 30)).clip(0)
    history = replace(history_of(ranges), regime=np.cumsum(random.random(600) < 0.01))
    incidents, held = find_incidents(history, NO_SAMPLES), history.top_speed < 0.2
    stops = np.flatnonzero(held[1:] & ~held[:-1]) + 1
    for key, ticks in (("stop", stops), ("fall", [each.tick for each in falls(ranges)])):
        for tick in ticks:
            around = [each for each in incidents if each["began"] <= TIME[tick] <= (each["end"] or np.inf)]
            assert any(each[key] for each in around), (key, tick)


def test_the_objects_are_those_of_the_limit_that_bound():
    tall = Samples.of([30, 25], 0.0, time=TIME[[10, 20]], track=1, height=3.0)  # long before the stop
    failed = Samples.join([tall, Samples.of([12, 20], 0.0, time=TIME[299], track=[2, 3], height=1.5)])
    failure = Failure(*rows_by_part(tall.bearing, tall.height), holds_to=12.0, objects=1, share=0.0)

    def objects(cause):
        (incident,) = find_incidents(history_of(np.repeat([40.0, 12], 300), cause), failed)
        return [(each["track"], each["class"], each["near"]) for each in incident["objects"]]

    assert objects(failure.explanation) == [(1, "vehicle", 25)]
    assert objects(Cause.MISSED_OBSTACLE.given(distance=12.0)) == [(2, "vehicle", 12)]
    assert objects(Cause.MISSED_OBSTACLE.given(distance=15.0)) == [(-1, "obstacle", 15)]
    assert objects(USUAL) == [(2, "vehicle", 12), (3, "vehicle", 20)]
    assert objects(Cause.REFERENCE_REACH.given()) == []
