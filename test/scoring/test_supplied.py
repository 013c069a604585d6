from dataclasses import replace

import numpy as np
import pytest
from support.reference import each, record, run

from benchmarks.range_data import Recording, image_at
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.types import CameraTopics, Detections, ImageHealth, ImageReferences, Objects

SCENE = """
duration: 3
lidar: {rate: 0}
radar: {rate: 0}
camera: {rate: 10}
actors:
  - {kind: truck, x: 25, speed: 12}
  - {kind: sedan, x: 45, speed: 12}
  - {kind: suv, x: 70, y: 7, heading: 180, speed: 10}
  - {kind: pedestrian, x: 50, y: -5}
"""


@pytest.fixture(scope="module")
def truth():
    return record(SCENE, truth=True).seen(within=40)


def test_the_users_3d_boxes_stand_in_for_labels_and_hide_each_other(truth):
    result = run(truth)
    for class_name in ("vehicle", "pedestrian"):
        assert result.figures(class_name)["coverage"] > 0.9
        assert result.figures(class_name)["misses_found"] > 0.85
    assert len(set(result.samples.track)) == 3
    assert "hidden" in {view.unscored for view in result.frames[-1].references}
    assert result.frames[-1].reach == 250


def test_boxes_without_names_are_followed(truth):
    nameless = truth.changed(
        Objects, lambda now, topic, data: [(now, topic, replace(data, name=np.full(len(data.name), "")))]
    )
    assert run(nameless).figures()["tracks_per_object"] == 1


def test_boxes_at_half_the_rate_are_moved_to_each_image(truth):
    halved = truth.changed(Objects, lambda *event: [event] if round((event[0] - truth.start) * 10) % 2 else [])
    assert run(halved).figures()["mean_absolute_error"] < run(truth).figures()["mean_absolute_error"] + 0.01


def as_a_lidar_detector(recording, seed=0):
    """Without ids; a tenth of the boxes is dropped, and each message has two weak false ones."""
    random = np.random.default_rng(seed)

    def detect(objects):
        kept = random.random(len(objects.size)) > 0.1
        false = np.tile(objects.pose[:1], (2, 1, 1))
        false[:, :2, 3] = random.uniform([10, -8], [45, 8], (2, 2))
        classes = np.append(objects.class_name[kept], ["vehicle", "pedestrian"])
        return Objects(
            objects.stamp, objects.frame_id, np.vstack([objects.pose[kept], false]),
            np.vstack([objects.size[kept], [[4, 1.8, 1.5], [0.6, 0.6, 1.7]]]), classes, np.full(len(classes), ""),
            np.append(random.uniform(0.7, 1, kept.sum()), random.uniform(0.1, 0.5, 2)),
        )  # fmt: skip

    return recording.changed(Objects, each(detect))


@pytest.mark.parametrize("seed", range(3))
def test_a_lidar_detectors_flicker_and_false_boxes_add_no_objects(truth, seed):
    result = run(as_a_lidar_detector(truth, seed))
    for class_name in ("vehicle", "pedestrian"):
        figures = result.figures(class_name)
        assert figures["misses_found"] > 0.75
        assert figures["tracks_per_object"] == 1
        assert figures["false_misses"] < 0.05


@pytest.mark.parametrize("wavers", [False, True])
def test_a_confident_box_counts_though_others_score_higher(truth, wavers):
    random = np.random.default_rng(0)

    def scored(objects):
        count = len(objects.name)
        score = random.uniform(0.85, 0.93, count) if wavers else np.where(objects.name == "0", 0.85, 0.93)
        return replace(objects, name=np.full(count, ""), score=score)

    certain = truth.changed(Objects, each(lambda objects: replace(scored(objects), score=None)))
    assert len(run(truth.changed(Objects, each(scored))).samples) == len(run(certain).samples) > 0


def test_a_source_of_boxes_reaches_as_far_as_it_has_held_objects_of_each_class():
    street = record("{duration: 25, lidar: {rate: 0}, radar: {rate: 0}, traffic: {parked: 120}}", truth=True)

    def near(objects):
        kept = np.hypot(*objects.pose[:, :2, 3].T) < 60
        columns = ("pose", "size", "class_name", "name")
        return Objects(objects.stamp, objects.frame_id, *(getattr(objects, name)[kept] for name in columns))

    last = run(street.changed(Objects, each(near)).seen()).frames[-1]
    assert {each.class_name: each.distance for each in last.class_reach}["vehicle"] == pytest.approx(60, abs=4)


@pytest.mark.parametrize("camera_info", ["each frame", "once"])
def test_a_log_without_images_gives_the_same_samples(truth, camera_info):
    log = replace(truth.changed(ImageHealth, lambda *_: []), cameras=(replace(truth.cameras[0], image=""),))
    if camera_info == "once":
        log = log.changed(Camera, lambda *event: [event] * (event[0] < truth.start + 0.05))
    result = run(log)
    assert result.samples.quality == pytest.approx(run(truth).samples.quality)
    assert not result.frames[-1].has_images
    assert not result.problems()


def approach(first, delay):
    """Ten images of one target, with nothing but its box and distance."""
    box, name, events = np.array([[100.0, 100, 200, 200]]), np.array(["vehicle"]), []
    for frame in range(10):
        stamp = 1000 + frame / 10
        found = slice(frame >= 5)
        given = ImageReferences(stamp, "camera", box, np.array([300.0 - frame]), name, np.array([7]))
        events += [
            (stamp + 0.001, "/image", image_at(stamp)),
            (stamp + (0 if first else 0.15), "/references", given),
            (
                stamp + delay,
                "/detections",
                Detections(stamp, "camera", (box * (1, 1, 1, 1.5))[found], np.array([0.8])[found], name[found]),
            ),
        ]
    camera = CameraTopics("/image", "", "/detections", "/references")
    return Recording(sorted(events, key=lambda event: event[0]), None, (camera,))


@pytest.mark.parametrize(("first", "delay"), [(True, 0.002), (False, 0.002), (True, 0.7)])
def test_image_references_need_no_camera_info_or_tf(first, delay):
    result = run(approach(first, delay))
    samples = result.samples
    assert samples.quality == pytest.approx([0] * 5 + [0.4] * 5)
    assert samples.distance.tolist() == list(range(300, 290, -1))
    assert set(samples.track) == {7}
    assert not result.problems()


def test_an_image_without_references_gives_no_sample():
    recording = approach(True, 0.002)
    gap = recording.changed(ImageReferences, lambda *event: [] if event[2].stamp == 1000.5 else [event])
    result = run(gap)
    assert 1000.5 not in result.samples.time
    assert len(result.samples) == 9
    assert result.stage.skipped == {"frame: no reference at its stamp": 1}
