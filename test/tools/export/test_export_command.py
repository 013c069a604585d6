import json
import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from pycocotools.coco import COCO
from support.bags import write_mcap
from support.labelled_images import pcd, refusal
from support.recorded_misses import CAMERA, MISSED_FROM, bag_with_misses, replayed, shade_of

from pcd_ros.recordings.bag import Bag
from pcd_ros.samples import Samples
from pcd_ros.tools.export.choice import varied_frames


@pytest.fixture(scope="module")
def drive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drive")
    return replayed(bag_with_misses(folder / "bag.mcap"), folder / "out")


def exported(capsys, *arguments, out):
    status, _, errors = pcd(capsys, "export", *arguments, "--out", out)
    assert status == 0, errors
    return json.loads((out / "annotations.json").read_text())


def test_pycocotools_reads_the_set_and_each_picture_is_the_frame_of_its_boxes(capsys, drive, tmp_path):
    content = exported(capsys, drive, out=tmp_path)
    coco = COCO(tmp_path / "annotations.json")
    assert len(coco.imgs) >= 3
    for image in coco.imgs.values():
        picture = cv2.imread(str(tmp_path / image["file_name"]))
        assert picture.shape[:2] == (image["height"], image["width"])
        assert picture[0, 0, 0] == pytest.approx(shade_of(image["time"]), abs=1)
        boxes = coco.imgToAnns[image["id"]]
        assert any(box["attributes"]["failed"] for box in boxes)
        assert all(box["attributes"]["source"] == "auto" and box["segmentation"] == [] for box in boxes)
    assert not all(box["attributes"]["failed"] for box in content["annotations"])  # what was found is labelled too
    assert min(image["time"] for image in content["images"]) >= MISSED_FROM
    assert {image["camera"] for image in content["images"]} == {CAMERA}
    assert "machine-made" in content["info"]["description"]


def test_filters_narrow_it_and_a_second_export_replaces_only_the_first(capsys, drive, tmp_path):
    (tmp_path / "mine.jpg").write_text("mine")
    exported(capsys, drive, out=tmp_path)
    (image,) = exported(capsys, drive, "--max-frames", 1, "--class", "car", "--max-distance", 30, out=tmp_path)[
        "images"
    ]
    assert {path.name for path in tmp_path.iterdir()} == {"mine.jpg", "annotations.json", image["file_name"]}
    assert not exported(capsys, drive, "--class", "pedestrian", out=tmp_path)["images"]
    assert not exported(capsys, drive, "--min-distance", 500, out=tmp_path)["images"]
    assert "no class boat" in refusal(capsys, "export", drive, "--class", "boat", "--out", tmp_path)
    (tmp_path / "annotations.json").write_text('{"info": {}}')
    assert "not as `pcd export` wrote it" in refusal(capsys, "export", drive, "--out", tmp_path)


def test_a_bag_that_moved_is_named_and_frames_are_found_after_its_clock_jumped(capsys, drive, tmp_path):
    moved = shutil.copytree(drive, tmp_path / "out")
    summary = json.loads((moved / "summary.json").read_text())
    with Bag(summary["input"]) as bag:
        packets = [replace(each, time=each.time + 60 * (each.time > MISSED_FROM - 2)) for each in bag.packets()]
    (moved / "summary.json").write_text(json.dumps(summary | {"input_path": "/nowhere"}))
    assert "--bag" in refusal(capsys, "export", moved, "--out", tmp_path / "set")
    found = exported(capsys, moved, "--bag", write_mcap(tmp_path / "bag.mcap", packets), out=tmp_path / "set")
    assert found == exported(capsys, drive, out=tmp_path / "first")


def test_an_injected_fault_is_in_the_pictures(capsys, tmp_path):
    faults = {"mud": {"kind": "covered", "start": 0}}
    out = replayed(bag_with_misses(tmp_path / "bag.mcap"), tmp_path / "out", faults=faults)
    image = exported(capsys, out, out=tmp_path / "set")["images"][0]
    assert cv2.imread(str(tmp_path / "set" / image["file_name"]))[:8, :8].mean() < 0.8 * shade_of(image["time"])


def test_the_worst_and_nearest_come_first_and_a_standing_object_gives_one_frame():
    time = np.arange(100) / 10
    closing = Samples.of(
        60 - 5 * time, 0.0, time=time, track=1, box=np.outer(time, [30, 0, 30, 0]) + np.array([0, 0, 20, 20])
    )
    standing = Samples.of(np.full(100, 5.0), 0.3, time=time + 50, track=2, box=[0, 0, 50, 50])
    stamps = [stamp for _, stamp in varied_frames(Samples.join([standing, closing]), 3)]
    assert stamps[:2] == [9.9, 50.0]
    assert len(stamps) == 4
    assert np.diff(sorted(stamps)).min() >= 0.5
