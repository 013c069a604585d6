"""`pcd replay` on bags, with the real detector."""

import shutil

import pytest
from support.browser import opened, scrolls_sideways
from support.replays import approach, contents, pcd, rows, summary

from pcd_ros.recordings.bag import Bag
from pcd_ros.recordings.bag_writer import BagWriter

STEPS = ["decode", "preprocess", "inference", "postprocess", "reference", "envelope"]
TABLES = ("samples.csv", "envelope.csv")


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    return approach(tmp_path_factory.mktemp("bags") / "<i>drive")


@pytest.fixture(scope="module")
def first(bag, tmp_path_factory):
    out = tmp_path_factory.mktemp("first")
    assert pcd("replay", bag, "--out", out, "--labels", f"{bag}.labels.csv") == 0
    return out


@pytest.fixture
def out(first, tmp_path):
    return shutil.copytree(first, tmp_path / "out")


def without(bag, path, kind):
    with Bag(bag) as source, BagWriter(path) as writer:
        for packet in source.packets([topic for topic, name in source.topics.items() if kind not in name]):
            writer.write(packet)
    return path


def test_it_writes_the_files_of_the_contract(first):
    samples, envelope, results = rows(first / "samples.csv"), rows(first / "envelope.csv"), summary(first)
    columns = "time,scored_at,track,class,distance,iou,confidence,quality,x1,y1,x2,y2,camera,bearing"
    assert all((first / name).read_text().startswith(columns) for name in ("samples.csv", "labelled.csv"))
    assert max(float(row["quality"]) for row in samples) > 0.6
    assert list(envelope[0]) == ["time", "class", "rule", "status", "pcd", "assured_range", "max_speed", "regime"]
    assert float(envelope[9]["time"]) - float(envelope[0]["time"]) == pytest.approx(0.1, abs=1e-4)
    assert "FAULT" not in {row["status"] for row in envelope}
    assert list(results["timing_ms"]) == STEPS
    assert all(results["timing_ms"].values())
    assert results["provenance"]["provider"].endswith("ExecutionProvider")
    assert results["labels"]["vehicle"]["median_distance_error"] < 1
    with Bag(first / "envelope") as recorded:
        assert recorded.counts["/pcd/envelope"] == len(envelope) / 9
        assert recorded.counts["/pcd/detections"] == results["frames"]["images"]
        assert {"/pcd/samples", "/pcd/coverage", "/pcd/model", "/pcd/markers", "/diagnostics"} <= set(recorded.topics)


def test_the_page_shows_charts_and_frames_and_keeps_names_as_text(first):
    with opened(first / "report.html", width=420) as page:
        assert "<i>drive" in page.inner_text("main")
        assert page.locator("svg[aria-label='Assured range over time']").count() == 1
        assert page.evaluate("[...document.querySelectorAll('img')].map(image => image.naturalWidth)")[0] == 640
        assert "Median error of distance" in page.inner_text("#agreement")
        assert not scrolls_sideways(page)


def test_a_second_run_is_identical_whatever_the_threads_and_labels(bag, first, tmp_path):
    (tmp_path / "s.yaml").write_text("detector: {threads: 2}")
    assert pcd("replay", bag, "--out", tmp_path / "out", "--config", tmp_path / "s.yaml") == 0
    assert summary(tmp_path / "out")["frames"]["from_cache"] == 0
    assert all((tmp_path / "out" / name).read_bytes() == (first / name).read_bytes() for name in TABLES)


def test_other_thresholds_reuse_the_detections_and_leave_no_stale_file(bag, first, out, tmp_path):
    (out / "notes.txt").write_text("mine")
    (tmp_path / "s.yaml").write_text("rules: {nominal: {quality: 0.4}}")
    assert pcd("replay", bag, "--out", out, "--config", tmp_path / "s.yaml") == 0
    assert summary(out)["frames"]["inferred"] == 0
    assert (out / "samples.csv").read_bytes() == (first / "samples.csv").read_bytes()
    assert (out / "notes.txt").exists()
    assert not (out / "labelled.csv").exists()


def test_a_named_cache_serves_other_folders_but_not_other_pictures(bag, out, tmp_path):
    assert pcd("replay", bag, "--out", tmp_path / "a", "--cache", out) == 0
    assert summary(tmp_path / "a")["frames"]["inferred"] == 0
    (tmp_path / "s.yaml").write_text(
        "faults: {lens: {kind: covered, start: 1}}\nexpectations: {far: {at_least: 30, start: 0}}"
    )
    assert pcd("replay", bag, "--out", tmp_path / "b", "--cache", out, "--config", tmp_path / "s.yaml") == 1
    assert summary(tmp_path / "b")["frames"]["inferred"] == 3
    assert "<failure" in (tmp_path / "b" / "checks.xml").read_text()


@pytest.mark.parametrize("cause", ["missing", "no camera", "detecter", "broken.onnx", "no time in", "would replace"])
def test_bad_input_is_one_line_and_earlier_results_survive(bag, out, tmp_path, capfd, cause):
    (tmp_path / "s.yaml").write_text("detecter: {threads: 1}")
    (tmp_path / "broken.onnx").write_text("not a model")
    (tmp_path / "other.csv").write_text(
        "time,track,class,distance,x1,y1,x2,y2,occluded,truncated\n5,1,vehicle,9,1,1,9,9,0,0"
    )
    arguments = {
        "missing": [tmp_path / "missing"],
        "no camera": [without(bag, tmp_path / "blind", "Image")],
        "detecter": [bag, "--config", tmp_path / "s.yaml"],
        "broken.onnx": [bag, "--model", tmp_path / "broken.onnx"],
        "no time in": [bag, "--labels", tmp_path / "other.csv"],
        "would replace": [out / "samples.csv"],
    }[cause]
    before = contents(out)
    assert pcd("replay", *arguments, "--out", out) == 2
    (line,) = [line for line in capfd.readouterr().err.splitlines() if line and not line.startswith("Replaying")]
    assert cause in line
    assert contents(out) == before


def test_a_folder_that_is_not_ours_is_not_replaced(bag, tmp_path, capsys):
    (tmp_path / "envelope").mkdir()
    (tmp_path / "envelope" / "letter.txt").write_text("mine")
    assert pcd("replay", bag, "--out", tmp_path) == 2
    assert "did not write" in capsys.readouterr().err
    assert (tmp_path / "envelope" / "letter.txt").read_text() == "mine"


def test_a_users_own_detections_give_the_same_samples(bag, first, tmp_path):
    with Bag(bag) as source, Bag(first / "envelope") as recorded, BagWriter(tmp_path / "both") as writer:
        for packet in sorted([*source.packets(), *recorded.packets(["/pcd/detections"])], key=lambda each: each.time):
            writer.write(packet)
    (tmp_path / "s.yaml").write_text("inputs: {detections: /pcd/detections}")
    assert pcd("replay", tmp_path / "both", "--out", tmp_path / "out", "--config", tmp_path / "s.yaml") == 0
    assert "provider" not in summary(tmp_path / "out")["provenance"]
    ours, theirs = ([float(row["quality"]) for row in rows(each / "samples.csv")] for each in (first, tmp_path / "out"))
    assert theirs == pytest.approx(ours, abs=1e-3)


@pytest.mark.parametrize("name", ["kitti_city", "night_highway"])
def test_a_real_bag_needs_no_settings(data, tmp_path, name):
    assert pcd("replay", data / "bags" / name, "--out", tmp_path, "--end", 2.5) == 0
    assert max(float(row["quality"]) for row in rows(tmp_path / "samples.csv")) > 0.5
    assert "FAULT" not in {row["status"] for row in rows(tmp_path / "envelope.csv")}
