import tracemalloc
from dataclasses import astuple, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.envelope import Vehicle, ranges, traffic, true_pcd, vehicles_only

from pcd_ros.envelope.table import TableEnvelope
from pcd_ros.envelope.types import Status
from pcd_ros.recordings.tables import read_samples
from pcd_ros.samples import Samples
from pcd_ros.scoring.types import QualityReport
from pcd_ros.settings import Settings
from pcd_ros.tools.report.falls import falls

TRUTH = true_pcd(60, 0.8)
THREE_UNSEEN = Samples.of([22, 25, 28], 0, time=40.0, track=[9001, 9002, 9003])


def test_in_steady_traffic_the_range_is_close_under_the_truth():
    envelopes = Vehicle().meet(240)
    assert envelopes[0].status == Status.NO_EVIDENCE and envelopes[0].assured_range == 0
    assert np.mean(ranges(envelopes) > TRUTH) <= 0.05
    assert np.median(ranges(envelopes[300:])) > 0.85 * TRUTH
    assert not falls(ranges(envelopes)) and np.diff([each.max_speed for each in envelopes]).min() > -1.5
    assert (envelopes[-1].status, envelopes[-1].regime) == (Status.OK, 0)


def test_the_curve_is_kept_current():
    vehicle = Vehicle(Settings())
    assert vehicle.stage.curves() == ()
    vehicle.meet(40)
    (curve,) = vehicle.stage.curves()
    assert curve.class_name == "vehicle"
    assert np.interp([10, 60], curve.distance, curve.mean) == pytest.approx([0.95, 0.5], abs=0.05)
    assert len(curve.change_points) and curve.sigma[0] < curve.sigma[-1]


def test_the_top_level_is_the_most_limiting_required_class():
    both, one = Vehicle(Settings()).meet(40)[-1], Vehicle(Settings(required_classes=("vehicle",))).meet(40)[-1]
    assert (both.status, both.assured_range, both.max_speed) == (Status.NO_EVIDENCE, 0, 0)
    assert both.reason == "pedestrian: too few objects so far (0 of at least 14)"
    assert one.assured_range == one.estimates[2].assured_range > 0


def test_ten_minutes_behind_one_car_are_one_object_although_its_track_breaks():
    time = np.arange(0, 600, 1.0)
    seen = time % 20 < 16
    box = [400, 250, 480, 310]
    car = Samples.of(30 + np.sin(time[seen] / 20), 0.9, time=time[seen], track=time[seen] // 20, box=box)
    envelopes = Vehicle(step=1.0, as_table=True).drive(600, car)
    assert max(envelope.estimates[0].objects for envelope in envelopes) == 1
    assert not any(estimate.assured_range for envelope in envelopes for estimate in envelope.estimates)


def test_evidence_outlasts_an_empty_road_unless_it_has_a_maximum_age():
    lasting, ageing = Vehicle(step=0.4), Vehicle(vehicles_only(max_age=50), step=0.4)
    before = lasting.meet(40)[-1].assured_range
    assert lasting.drive(400)[-1].assured_range >= 0.95 * before > 0
    assert ageing.meet(40)[-1].assured_range > 0
    empty = ageing.drive(60)
    assert (empty[-1].status, empty[-1].assured_range, empty[-1].estimates[0].samples) == (Status.NO_EVIDENCE, 0, 0)


def test_forgetting_old_objects_never_raises_the_range():
    vehicle = Vehicle(vehicles_only(max_age=50))
    vehicle.meet(25, reach=54)
    last = vehicle.meet(25, seed=2, reach=60)[-1]
    assert last.assured_range > 0
    assert (np.diff(ranges([last, *vehicle.drive(52)])) <= 0).all()


def test_evidence_does_not_age_or_get_pushed_out_while_the_vehicle_stands():
    vehicle = Vehicle(vehicles_only(max_age=50))
    vehicle.meet(37)
    before = vehicle.drive(3)[-1]
    vehicle.report = replace(vehicle.report, speed=0.0)
    time = np.repeat(np.arange(40, 120, 0.2), 60)
    parked = Samples.of(10 + np.arange(len(time)) % 3, 0.95, time=time, track=9000 + np.arange(len(time)) % 3)
    after = vehicle.drive(80, parked)[-1]
    assert len(parked) > 20_000
    assert after.assured_range == pytest.approx(before.assured_range, rel=0.1)
    assert after.estimates[0].objects == before.estimates[0].objects + 3


def test_the_range_never_exceeds_the_reach_of_the_reference():
    vehicle = Vehicle()
    vehicle.meet(40)
    vehicle.report = replace(vehicle.report, reach=20.0)
    (envelope,) = vehicle.drive(0.2)
    assert {estimate.assured_range for estimate in envelope.estimates} == {20}
    assert "reach" in envelope.reason


def test_provisional_misses_count_until_they_are_resolved_and_begin_no_regime():
    vehicle = Vehicle()
    before = vehicle.meet(40)[-1].assured_range
    unseen = Samples.of([20, 21, 22] * 8, 0, time=np.repeat([40.0, 40.2, 40.4], 8), track=9000 + np.arange(24) % 8)
    vehicle.report = replace(vehicle.report, provisional=unseen)
    assert vehicle.drive(4)[-1].assured_range < 22
    vehicle.report = replace(vehicle.report, provisional=unseen[:0])
    after = vehicle.drive(15)[-1]
    assert after.regime == 0 and after.assured_range > 0.9 * before


def test_a_few_provisional_misses_leave_the_range():
    vehicle = Vehicle()
    before = vehicle.meet(40)[-1].assured_range
    vehicle.report = replace(vehicle.report, provisional=THREE_UNSEEN)
    assert ranges(vehicle.drive(2)).min() > 0.9 * before


def test_a_respawned_quality_stage_that_knows_no_time_yet_takes_no_evidence_away():
    vehicle = Vehicle()
    before = vehicle.meet(40)[-1]
    vehicle.report = replace(vehicle.report, epoch=1)
    vehicle.stage.add_report(QualityReport(0.0, epoch=1), vehicle.now)
    after = vehicle.drive(5)[-1]
    assert after.estimates[0].objects >= before.estimates[0].objects > 30
    assert after.assured_range > 0.9 * before.assured_range > 0


def test_a_looping_recording_is_not_counted_twice():
    table, samples, objects = TableEnvelope(vehicles_only(), 0.0), traffic(1, 10), []
    for lap in range(3):
        table.add_report(QualityReport(0.0, epoch=lap), 20 * lap)
        again = replace(samples, track=samples.track + 100 * lap, distance=samples.distance + lap)
        table.add_report(QualityReport(10.0, again, epoch=lap), 20 * lap + 10)
        objects.append(table.stage.update(20 * lap + 10).estimates[0].objects)
    assert objects == [len(set(samples.track))] * 3


def test_memory_is_flat_however_many_objects_pass(monkeypatch):
    for limit in ("rows.MAX_OBJECTS", "recorder.REMEMBERED_TRACKS", "live.LIVE_OBJECTS"):
        monkeypatch.setattr(f"pcd_ros.envelope.evidence.{limit}", 200)
    table, rng, used = TableEnvelope(vehicles_only(), 0.0), np.random.default_rng(0), []
    tracemalloc.start()
    for second in range(100):
        samples = Samples.of(rng.uniform(5, 50, 400), 0.9, time=second, track=np.arange(400) % 40 + 40 * second)
        table.add_report(QualityReport(second, samples), second)
        table.stage.update(second)
        used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert max(used[70:]) < 1.1 * max(used[20:50])


NUMBERS = st.sampled_from([0.0, 0.3, 0.9, 12.0, 80.0, 1e9, -1.0, np.nan, np.inf])


@settings(max_examples=25)
@given(st.lists(st.tuples(NUMBERS, NUMBERS, NUMBERS, st.integers(1, 30)), min_size=1, max_size=12))
def test_no_published_number_is_ever_nan_or_infinite(reports):
    vehicle = Vehicle()
    for distance, quality, other, objects in reports:
        samples = Samples.of(np.full(objects, distance), quality, time=vehicle.now + 0.2, track=np.arange(objects))
        vehicle.report = replace(vehicle.report, speed=other, reach=other, provisional=samples[:2])
        envelope = vehicle.drive(0.4, samples)[-1]
        values = [*astuple(envelope), *(value for estimate in envelope.estimates for value in astuple(estimate))]
        assert np.isfinite([value for value in values if isinstance(value, float)]).all()
        assert all(np.isfinite([curve.mean, curve.sigma]).all() for curve in vehicle.stage.curves())


def test_on_a_real_detector_the_promise_is_kept_and_the_range_is_of_use(data):
    samples = read_samples(data / "series" / "yolov3_car.csv")
    envelopes = Vehicle(step=0.1, as_table=True).drive(samples.time.max(), samples)
    before = np.array([[each.assured_range for each in envelope.estimates] for envelope in envelopes])
    before = before[np.rint(samples.time * 10).astype(int) - 1]
    for rule, estimate in enumerate(envelopes[0].estimates):
        assert np.mean(samples.quality[samples.distance <= before[:, rule]] > estimate.quality) > estimate.probability
    assert np.mean(before[:, 1] > 20) > 0.5


def test_the_same_input_gives_the_same_envelopes():
    samples = traffic(3, 20)
    assert Vehicle().drive(20, samples) == Vehicle().drive(20, samples)
