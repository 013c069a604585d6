import json
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.stats import binom
from support.browser import opened, scrolls_sideways
from support.labelled_images import pcd, refusal

from benchmarks.two_detectors import detected, scaled, traffic
from pcd_ros.recordings.tables import read_samples, write_samples
from pcd_ros.samples import Samples
from pcd_ros.settings import Settings
from pcd_ros.tools.compare.verdict import chance_of_total

NAME = "<img src=x onerror=alert(1)>"
DRIVE = detected(traffic(40), 0)


@pytest.fixture(autouse=True)
def fewer_halves(monkeypatch):
    monkeypatch.setattr("pcd_ros.tools.compare.changes.HALVES", 8)


@pytest.fixture
def tables(tmp_path):
    def write(*runs):
        paths = [tmp_path / f"{name}.csv" for name in ("before", "after")]
        for path, samples in zip(paths, runs, strict=True):
            write_samples(path, samples)
        return paths

    return write


def compared(capsys, *arguments):
    status, output, _ = pcd(capsys, "compare", *arguments, "--json")
    return status, json.loads(output)


def replay_folder(path, samples, **more):
    path.mkdir()
    write_samples(path / "samples.csv", samples)
    settings = Settings().model_dump(mode="json")
    known = {"format": 1, "input": "bag", "samples": len(samples), "classes": {}, "start": 0.0, "end": 50.0}
    summary = known | {"topics": {"/image": "image"}, "provenance": {"settings": settings}} | more
    (path / "summary.json").write_text(json.dumps(summary))
    return path


def test_a_twentieth_less_confidence_fails_and_the_parts_add_up(capsys, tables):
    before, after = tables(DRIVE, scaled(DRIVE, 0.95))
    status, numbers = compared(capsys, before, after)
    vehicle = numbers["classes"]["vehicle"]
    assert (status, numbers["worse"], vehicle["objects"]) == (1, ["vehicle"], 40)
    assert vehicle["apcd"]["interval"][0] < vehicle["apcd"]["change"] < vehicle["apcd"]["interval"][1] < 0
    assert sum(each["apcd"]["change"] for each in vehicle["by_distance"].values()) == pytest.approx(
        vehicle["apcd"]["change"]
    )
    assert sum(each["objects"] for each in vehicle["by_size"].values()) == 40
    status, numbers = compared(capsys, after, before)
    assert (status, numbers["classes"]["vehicle"]["verdict"]) == (0, "better")
    assert compared(capsys, before, after, "--tolerance", 20)[0] == compared(capsys, before, before)[0] == 0


def test_a_real_detector_with_less_confidence_fails(capsys, tables, data):
    real = read_samples(data / "series" / "yolov3_car.csv")
    status, numbers = compared(capsys, *tables(real, scaled(real, 0.95)))
    assert (status, numbers["classes"]["vehicle"]["apcd"]["change"]) == (1, pytest.approx(-3.8, abs=0.5))


def test_near_misses_do_not_hide_behind_a_longer_reach(capsys, tables):
    drive = traffic(80)
    farther = detected(drive, 0, reach=110)
    patchy = replace(farther, quality=farther.quality * (drive.track % 3 > 0))
    status, numbers = compared(capsys, *tables(detected(drive, 0, reach=55), patchy))
    assert status == 1
    assert "braking rule fell" in numbers["classes"]["vehicle"]["reason"]


def test_lost_trucks_show_by_size_and_as_the_worst_objects(capsys, tables):
    trucks = DRIVE.height > 3
    _, numbers = compared(capsys, *tables(DRIVE, DRIVE[~trucks]))
    vehicle = numbers["classes"]["vehicle"]
    assert vehicle["by_size"]["from 2.8 m tall"]["apcd"]["candidate"] == 0
    assert vehicle["by_size"]["1.3 to 2 m tall"]["apcd"]["change"] == 0
    assert {each["baseline_track"] for each in vehicle["worst_objects"]} <= set(DRIVE.track[trucks].tolist())
    assert "count as misses" in numbers["notes"][-1]


def test_gains_that_are_as_likely_to_be_losses_are_significant_no_more_often_than_stated():
    random = np.random.default_rng(0)
    chances = np.array([chance_of_total(random.standard_cauchy(12)) for _ in range(300)])
    assert 0.02 < np.mean(chances <= 0.05) < 0.08
    assert chance_of_total(np.zeros(9)) == 1


@pytest.mark.parametrize(("objects", "gained"), [(10, 8), (40, 26), (256, 142)])
def test_equal_gains_and_losses_have_the_binomial_chance(objects, gained):
    gains = np.where(np.arange(objects) < gained, 0.1, -0.1)
    assert chance_of_total(gains) == pytest.approx(binom.sf(gained - 1, objects, 0.5), abs=0.004)


def test_a_few_objects_get_no_verdict(capsys, tables, tmp_path):
    few = DRIVE[DRIVE.track < 3]
    status, output, _ = pcd(capsys, "compare", *tables(few, scaled(few, 0.5)), "--out", tmp_path / "out")
    assert (status, output.splitlines()[-1]) == (0, "No class has enough objects for a verdict.")
    assert ElementTree.parse(tmp_path / "out" / "compare.xml").find("*/testcase/skipped") is not None


@pytest.mark.parametrize("later", [0, 1000])
def test_two_different_drives_are_refused(capsys, tables, later):
    other = detected(traffic(40, seed=1), 0)
    other = replace(other, time=other.time + later, scored_at=other.time + later)
    assert "not runs of the same drive" in refusal(capsys, "compare", *tables(DRIVE, other))


def test_what_one_run_was_not_given_is_left_out(capsys, tables):
    both = replace(DRIVE, camera=np.where(DRIVE.track % 2, "/front", "/rear"))
    status, numbers = compared(capsys, *tables(both, both[(both.camera == "/front") & (both.time < both.time[0] + 20)]))
    assert status == 0
    assert [note.split()[-1] for note in numbers["notes"]] == ["camera", "time"]


@pytest.mark.parametrize("order", ["time", "track", "distance"])
def test_a_cut_off_table_is_no_worse_detector_and_no_better_one(capsys, tables, order):
    all_at_once = replace(
        DRIVE, time=DRIVE.time - DRIVE.time[np.unique(DRIVE.track, return_index=True)[1]][DRIVE.track]
    )
    whole = all_at_once[np.argsort(getattr(all_at_once, order), kind="stable")]
    whole = replace(whole, scored_at=whole.time)
    paths = tables(whole, whole[: int(0.8 * len(whole))])
    for before, after in (paths, paths[::-1]):
        status, numbers = compared(capsys, before, after)
        assert (status, numbers["classes"]["vehicle"]["apcd"]["change"]) == (0, 0)
        assert "left out" in numbers["notes"][0]


def test_a_replays_cut_off_table_is_refused(capsys, tmp_path):
    before, after = replay_folder(tmp_path / "a", DRIVE), replay_folder(tmp_path / "b", DRIVE)
    write_samples(after / "samples.csv", DRIVE[:-100])
    assert "samples.csv is cut off" in refusal(capsys, "compare", before, after)


def test_a_replay_that_scored_nothing_has_missed_everything(capsys, tmp_path):
    before, after = replay_folder(tmp_path / "a", DRIVE), replay_folder(tmp_path / "b", DRIVE[:0])
    assert compared(capsys, before, after)[0] == 1
    assert "any samples" in refusal(capsys, "compare", after, after)
    assert "holds a fleet" in refusal(capsys, "compare", before, replay_folder(tmp_path / "c", DRIVE, drives=[]))
    assert "not the output folder" in refusal(capsys, "compare", before, tmp_path)
    (before / "report.html").write_text("the replay's")
    assert "is not from `pcd compare`" in refusal(capsys, "compare", before, after, "--out", before)


def test_the_page_and_junit_give_each_classs_verdict(capsys, tables, tmp_path):
    drive = detected(traffic(40, classes=("vehicle", NAME)), 0)
    after = replace(drive, quality=drive.quality * np.where(drive.class_name == NAME, 0.8, 1))
    assert pcd(capsys, "compare", *tables(drive, after), "--out", tmp_path / "out")[0] == 1
    cases = ElementTree.parse(tmp_path / "out" / "compare.xml").findall("*/testcase")
    assert [(each.get("name"), each.find("failure") is not None) for each in cases] == [
        ("vehicle", False),
        (NAME, True),
    ]
    with opened(tmp_path / "out" / "report.html", width=380) as page:
        assert page.locator("h1").inner_text() == f"The candidate is significantly worse for {NAME}."
        assert page.locator("#verdicts .bad").count() == 1
        assert not scrolls_sideways(page)


def test_a_folder_of_the_first_release_is_compared_with_its_own_table(capsys):
    folder = Path(__file__).parents[2] / "released" / "replay"
    status, numbers = compared(capsys, folder, folder / "samples.csv")
    assert (status, numbers["notes"], numbers["classes"]["vehicle"]["apcd"]["change"]) == (0, [], 0)


def test_a_clear_fall_of_apcd_fails_though_a_far_object_gained_quality(capsys, tables):
    drive = traffic(120)
    lone = Samples.of(np.linspace(150, 300, 30), 0.0, time=drive.time[:30], track=500)
    before = Samples.join([detected(drive, 0), lone])
    after = replace(before, quality=np.where(before.track == 500, 0.09, 0.97 * before.quality))
    status, numbers = compared(capsys, *tables(before, after))
    assert (status, numbers["classes"]["vehicle"]["apcd"]["interval"][1] < 0) == (1, True)
