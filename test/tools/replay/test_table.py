"""`pcd replay` on sample tables."""

import pytest
from support.replays import passing_cars, pcd, rows, summary

from pcd_ros.settings import Settings
from pcd_ros.tools.replay.job import Job
from pcd_ros.tools.replay.run import replay


def nominal(out):
    return [row for row in rows(out / "envelope.csv") if (row["class"], row["rule"]) == ("vehicle", "nominal")]


def test_the_range_grows_to_the_reach_on_the_tables_own_clock(tmp_path):
    assert pcd("replay", passing_cars(tmp_path / "t.csv"), "--out", tmp_path / "out") == 0
    course = nominal(tmp_path / "out")
    assert (course[0]["time"], course[0]["status"]) == ("1700000000.000", "NO_EVIDENCE")
    assert course[-1]["status"] == "OK"
    assert 50 < float(course[-1]["assured_range"]) <= 62


def test_only_what_was_known_at_the_time_counts(tmp_path):
    table = passing_cars(tmp_path / "whole.csv")
    header, *lines = table.read_text().splitlines()
    early = [line for line in lines if float(line.split(",")[0]) <= 1_700_000_020]
    (tmp_path / "early.csv").write_text("\n".join([header, *reversed(early)]))
    for name in ("whole", "early"):
        assert pcd("replay", tmp_path / f"{name}.csv", "--out", tmp_path / name) == 0
    assert nominal(tmp_path / "early") == nominal(tmp_path / "whole")[:201]


def test_rows_are_released_when_they_were_scored(tmp_path):
    assert pcd("replay", passing_cars(tmp_path / "t.csv", late=20), "--out", tmp_path / "out") == 0
    course = nominal(tmp_path / "out")
    assert {row["pcd"] for row in course[:200]} == {"0.00"}
    assert course[-1]["status"] == "OK"


def test_a_saved_profile_gives_a_range_from_the_start(tmp_path):
    table, profile = passing_cars(tmp_path / "t.csv"), tmp_path / "profile.yaml"
    assert pcd("replay", table, "--out", tmp_path / "a", "--save-profile", profile) == 0
    assert pcd("replay", table, "--out", tmp_path / "b", "--profile", profile) == 0
    assert nominal(tmp_path / "b")[0]["status"] == "PRIOR"


def test_a_detectors_class_names_count_and_others_are_named(tmp_path):
    (tmp_path / "t.csv").write_text("time,class,distance,quality\n1,Car,10,0.9\n1,boat,10,0.9\n100,truck,10,0.9")
    assert pcd("replay", tmp_path / "t.csv", "--out", tmp_path / "out") == 0
    assert summary(tmp_path / "out")["classes"]["vehicle"]["samples"] == 2
    assert "boat" in str(summary(tmp_path / "out")["skipped"])
    assert "FAULT" not in {row["status"] for row in nominal(tmp_path / "out")}


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("distance,quality\n1,1", "time"),
        ("time,distance,quality\n", "no rows"),
        ("time,distance,quality\n0,1,1\n1700000000,1,1", "hours"),
        ("time,distance,quality\n-5,1,1", "ROS time"),
    ],
)
def test_a_table_that_cannot_be_replayed_says_why(tmp_path, capsys, table, cause):
    (tmp_path / "t.csv").write_text(table)
    assert pcd("replay", tmp_path / "t.csv", "--out", tmp_path / "out") == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_files_that_no_replay_wrote_are_kept_under_another_name(tmp_path, capsys):
    out, mine = tmp_path / "out", {"samples.csv": "a", "samples-1.csv": "b", "summary.json": "[]", "checks.xml": "c"}
    out.mkdir()
    for name, text in mine.items():
        (out / name).write_text(text)
    for _ in range(2):
        assert pcd("replay", passing_cars(tmp_path / "t.csv", cars=1), "--out", out) == 0
    kept = {path.name: path.read_text() for path in out.glob("*-*")}
    assert kept == {"samples-2.csv": "a", "samples-1.csv": "b", "summary-1.json": "[]", "checks-1.xml": "c"}
    assert "is now samples-2.csv" in capsys.readouterr().out


def test_a_profile_that_cannot_be_written_is_refused_before_the_work_by_its_name(tmp_path, capsys):
    (tmp_path / "file").write_text("")
    table, profile = passing_cars(tmp_path / "t.csv"), tmp_path / "file" / "profile.yaml"
    assert pcd("replay", table, "--out", tmp_path / "out", "--save-profile", profile) == 2
    assert f"{profile} cannot be written" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_an_end_of_zero_is_an_end(tmp_path):
    assert replay(Job(passing_cars(tmp_path / "t.csv"), tmp_path / "out", Settings(), end=0.0))["samples"] == 1
