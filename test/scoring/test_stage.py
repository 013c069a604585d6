from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.reference import record, run

from benchmarks.range_data import image_at
from pcd_ros.scoring.stage import QualityStage
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.types import Cloud, Detections, ImageHealth, Links, Motion, RadarReturns, Role
from pcd_ros.settings import Settings

STREET = """
duration: 5
poles: true
actors:
  - {kind: sedan, x: 30, speed: 12}
  - {kind: suv, x: 62, y: -3.2}
  - {kind: van, x: 110, y: 3.5, heading: 180, speed: 10}
  - {kind: pedestrian, x: 48, y: 6.5}
"""


@pytest.fixture(scope="module")
def street():
    return record(STREET).seen(within=60)


@pytest.fixture(scope="module")
def clean(street):
    return run(street)


def assert_stands_in_for_labels(result, class_name="vehicle"):
    figures = result.figures(class_name)
    assert figures["coverage"] > 0.8
    assert figures["mean_absolute_error"] < 0.13
    assert figures["mean_signed_error"] < 0.02
    assert figures["median_distance_error"] < 0.5
    assert figures["tracks_per_object"] == 1
    assert figures["false_misses"] == 0


@pytest.mark.parametrize("class_name", ["vehicle", "pedestrian"])
def test_samples_stand_in_for_labels(clean, class_name):
    assert_stands_in_for_labels(clean, class_name)


def test_the_far_frames_that_the_camera_missed_are_scored_in_hindsight(clean):
    samples = clean.samples
    assert clean.figures()["misses_found"] > 0.75
    assert (samples.scored_at >= samples.time).all()
    assert (samples.scored_at > samples.time + 0.5)[samples.quality == 0].any()
    assert len(set(zip(samples.time, samples.track, strict=True))) == len(samples)


def test_every_frame_is_reported_with_health_reach_and_speed(street, clean):
    assert [report.stamp for report in clean.frames] == [
        data.stamp for *_, data in street.events if type(data) is Detections
    ]
    last = clean.frames[-1]
    assert {each.role for each in last.inputs} == {"image", "detections", "lidar", "radar", "motion"}
    assert all(each.age < 0.25 and not each.problem for each in last.inputs)
    assert last.detector_period == pytest.approx(0.2, abs=0.01)
    assert last.speed == pytest.approx(12)
    assert last.reach > 80
    assert np.degrees(last.field_of_view) == pytest.approx([-26, 26], abs=0.5)
    assert not any(report.calibration_fault for report in clean.reports)


def test_the_same_input_gives_the_same_samples(street, clean):
    again = run(street).samples
    assert all(np.array_equal(column, getattr(again, name)) for name, column in vars(clean.samples).items())


def test_heartbeats_go_on_without_input_and_name_what_never_came():
    stage = QualityStage(Settings(), 50.0)
    stage.expect({"/points": Role.LIDAR, "/tf_static": Role.TF_STATIC})
    reports = [report for tick in range(40) for report in stage.poll(50 + tick * 0.05)]
    assert len(reports) == 20
    assert not any(report.is_frame or report.reach for report in reports)
    assert [(each.topic, round(each.age, 1)) for each in reports[-1].inputs] == [("/points", 1.9)]


def test_detections_that_are_seconds_late_and_rare_are_scored_at_their_own_stamp(street):
    def slow(now, topic, data):
        return [(now + 2.5, topic, data)] if round((now - street.start) * 5) % 3 == 0 else []

    result = run(street.changed(Detections, slow))
    assert_stands_in_for_labels(result)
    assert result.frames[0].detector_latency == pytest.approx(2.5)


def test_frames_wait_for_range_data_that_is_late(street):
    late = street.changed((Cloud, RadarReturns), lambda now, topic, data: [(now + 0.6, topic, data)])
    assert_stands_in_for_labels(run(late))


def test_a_lidar_on_its_own_clock_is_used(street):
    own = street.changed(Cloud, lambda now, topic, data: [(now, topic, replace(data, stamp=data.stamp - 5000))])
    assert_stands_in_for_labels(run(own.without(Role.RADAR)))


def test_two_lidars_that_each_see_half_give_what_one_gives(street):
    def halves(now, _, cloud):
        left = cloud.points[:, 1] > 0
        return [(now, name, replace(cloud, points=cloud.points[side])) for name, side in (("/a", left), ("/b", ~left))]

    assert_stands_in_for_labels(run(street.changed(Cloud, halves)))


def test_two_radars_on_one_object_give_one_track(street):
    doubled = street.changed(RadarReturns, lambda now, topic, scan: [(now, topic, scan), (now, "/second", scan)])
    assert run(doubled.without(Role.LIDAR)).figures()["tracks_per_object"] == 1


def test_lidar_alone_needs_neither_radar_nor_twist(street):
    result = run(street.without(Role.RADAR, Role.MOTION))
    assert_stands_in_for_labels(result)
    assert all(report.speed is None or abs(report.speed - 12) < 1 for report in result.frames)


def test_radar_alone_finds_the_misses_and_does_not_flatter(street):
    figures = run(street.without(Role.LIDAR)).figures()
    assert figures["coverage"] > 0.7
    assert figures["misses_found"] > 0.7
    assert figures["mean_signed_error"] < 0


def test_the_radar_carries_on_when_the_lidar_is_lost(street):
    result = run(street.without(Role.LIDAR, between=(2, np.inf)))
    assert result.figures()["tracks_per_object"] == 1
    assert len(result.frames[-1].samples)
    assert result.frames[-1].reach > 30
    assert next(each.age for each in result.frames[-1].inputs if each.role == "lidar") > 2.5


def test_without_any_range_sensor_frames_are_still_reported_and_the_reach_is_zero(street):
    result = run(street.without(Role.LIDAR, Role.RADAR, between=(2, np.inf)))
    assert len(result.frames) == 25
    assert result.frames[-1].reach == 0
    assert result.samples.time.max() < street.start + 2.3


@pytest.mark.parametrize("step", [0.0, 3600.0], ids=["loop", "jump"])
def test_a_loop_or_a_jump_starts_afresh_and_keeps_static_transforms(street, clean, step):
    again = [
        (now + 5, topic, replace(data, stamp=data.stamp + step))
        for now, topic, data in street.events
        if not isinstance(data, Links | Camera)
    ]
    result = run(replace(street, events=street.events + again))
    first, second = sorted({report.epoch for report in result.reports})
    laps = [
        [track for report in result.reports if report.epoch == epoch for track in report.samples.track]
        for epoch in (first, second)
    ]
    assert len(laps[1]) > 0.8 * len(clean.samples)
    assert not set(laps[0]) & set(laps[1])
    assert not result.problems()


def test_a_missing_link_is_named(street):
    def unlinked(now, topic, tf):
        return [(now, topic, replace(tf, links=tuple(link for link in tf.links if "lidar" not in link.child)))]

    assert "tf has no link between base_link and lidar" in run(street.changed(Links, unlinked)).problems()["lidar"]


def test_missing_camera_info_is_named(street):
    result = run(street.changed(Camera, lambda *_: []))
    assert result.problems() == {"camera_info": "no CameraInfo has come"}
    assert not len(result.samples)


def test_a_camera_frame_that_is_not_optical_is_named(street):
    body_frame = street.changed(Camera, lambda now, topic, info: [(now, topic, replace(info, frame_id="base_link"))])
    assert "optical frame" in run(body_frame).problems()["tf"]


def test_detections_on_another_clock_are_a_problem_and_not_an_empty_road(street):
    wrong = street.changed(Detections, lambda now, topic, data: [(now, topic, replace(data, stamp=data.stamp + 99))])
    assert "stamps are not those of the images" in run(wrong).problems()["detections"]


def test_images_smaller_than_the_calibration_are_scored_in_their_own_pixels(street, clean):
    small = street.changed(
        ImageHealth, lambda now, topic, data: [(now, topic, image_at(data.stamp, data.frame_id, 480, 270))]
    )
    small = small.changed(Detections, lambda now, topic, data: [(now, topic, replace(data, box=data.box / 2))])
    assert run(small).samples.quality == pytest.approx(clean.samples.quality)


def test_a_twist_in_another_frame_is_turned_into_base_frame(street):
    optical = next(data.frame_id for *_, data in street.events if isinstance(data, Camera))

    def turned(now, topic, twist):
        return [(now, topic, replace(twist, frame_id=optical, linear=np.array([0, 0, twist.linear[0]])))]

    assert_stands_in_for_labels(run(street.changed(Motion, turned)))


def test_only_the_classes_in_the_settings_are_scored(street):
    def people(now, topic, found):
        rows = found.class_name == "pedestrian"
        return [
            (
                now,
                topic,
                Detections(
                    found.stamp, found.frame_id, found.box[rows], found.confidence[rows], found.class_name[rows]
                ),
            )
        ]

    result = run(street.changed(Detections, people), classes={"pedestrian": ["person"]})
    assert set(result.samples.class_name) == {"pedestrian"}
    assert all(set(report.provisional.class_name) <= {"pedestrian"} for report in result.reports)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(seed=st.integers(0, 999), scale=st.sampled_from([0.01, 1, 30, 1000]))
def test_missing_empty_and_senseless_data_give_finite_reports(street, seed, scale):
    random = np.random.default_rng(seed)

    def spoil(now, topic, data):
        fate, count = random.integers(4), random.choice([0, 1, 40])
        noise = random.normal(0, scale, (count, 4))
        if fate == 0 and isinstance(data, Cloud):
            data = replace(data, points=np.float32(noise[:, :3]))
        elif fate == 0 and isinstance(data, RadarReturns):
            data = replace(data, points=np.float32(noise[:, :3]), radial_speed=noise[:, 3])
        elif fate == 0 and isinstance(data, Detections):
            data = Detections(data.stamp, "", 480 + noise, np.ones(count), np.full(count, "vehicle"))
        return [] if fate == 1 else [(now, topic, data)]

    second = replace(street, events=[event for event in street.events if event[0] < street.start + 1.2])
    result = run(second.without(*[Role.MOTION] * (seed % 2)).changed((Cloud, RadarReturns, Detections), spoil))
    for report in result.reports:
        assert np.isfinite(
            [report.reach, report.speed or 0, *report.provisional.distance, *report.samples.distance]
        ).all()
        assert ((report.samples.quality >= 0) & (report.samples.quality <= 1)).all()


def test_a_camera_that_is_itself_late_counts_as_latency(street):
    late = street.changed((ImageHealth, Detections), lambda now, topic, data: [(now + 0.6, topic, data)])
    assert run(late).frames[5].detector_latency == pytest.approx(0.6, abs=0.11)


@pytest.mark.parametrize("clock", [0.0, -5000.0], ids=["one clock", "a clock of its own"])
def test_range_data_that_comes_before_any_image_leaves_the_samples_at_the_images_stamps(street, clock):
    def shifted(now, topic, cloud):
        return [(now, topic, replace(cloud, stamp=cloud.stamp + clock))]

    late = street.without(Role.IMAGE, Role.DETECTIONS, between=(0, 1))
    result = run(late.without(Role.RADAR, Role.MOTION).changed(Cloud, shifted))
    assert len(result.samples) > 20
    assert set(result.samples.time) <= {data.stamp for *_, data in late.events if isinstance(data, ImageHealth)}
    assert len({report.epoch for report in result.reports}) == 1
    assert any(report.reach for report in result.reports if not report.stamp)  # the world needs no camera
