import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from support.browser import opened, scrolls_sideways
from support.haunted import BOX, SPEED, START, haunted
from support.recorded_misses import CAMERA, bag_with_misses
from support.replays import pcd, rows, summary

from benchmarks.long_drive import long_drive
from pcd_ros import notebook
from pcd_ros.causes import Cause
from pcd_ros.ghosts import Ghost
from pcd_ros.metric.encounters import Tracker
from pcd_ros.outputs.diagnostics import GhostRate
from pcd_ros.scoring.types import WGS84, QualityReport
from pcd_ros.settings import Settings
from pcd_ros.settings.expectations import Expectation
from pcd_ros.tools.checks.ghosts import judge_ghosts
from pcd_ros.tools.compare.ghosts import ghost_changes
from pcd_ros.tools.replay.fleet import FleetDrive
from pcd_ros.tools.replay.ghost_table import Ghosts
from pcd_ros.tools.replay.job import Job
from pcd_ros.tools.replay.pool import pool
from pcd_ros.tools.report.cost import cost_of_obeying
from pcd_ros.tools.report.poor_places import comparable, poor_places
from pcd_ros.tools.report.route import Route, write_geojson


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    return bag_with_misses(tmp_path_factory.mktemp("haunted") / "drive.mcap")


@pytest.fixture(scope="module")
def out(bag):
    return haunted(bag, bag.with_name("out"), every=3, expectations={"calm": {"max_braking_ghosts": 5}})


@pytest.fixture(scope="module")
def clean(bag):
    return haunted(bag, bag.with_name("clean"), frame="odom", risk={"speed_limit": 9})  # which takes 21 m


def ghosts_at(times, in_path=True, numbers=None):
    numbers = range(len(times)) if numbers is None else numbers
    refuted = [Ghost(time, "", at, "vehicle", 0.9, 9, 0, in_path) for time, at in zip(times, numbers, strict=True)]
    return Ghosts.of(refuted, [0.1] * len(refuted))


def test_ghosts_are_counted_as_objects_and_a_threshold_trades_them_for_range(out):
    table, found = rows(out / "ghosts.csv"), summary(out)["ghosts"]
    assert [*table[0]][:7] == ["time", "camera", "class", "confidence", "x", "y", "in_path"]
    assert (len(table), found["ghosts"], found["braking"]) == (40, 10, 5)
    assert (found["per_km"], found["per_hour"]) == pytest.approx((10 / 0.3, 1200), rel=0.02)
    assert [(each["class"], each["distance"], each["ghosts"]) for each in found["parts"]] == [
        ("vehicle", "15 to 30 m", 10)
    ]
    assert [each["ghosts"] for each in found["thresholds"]] == [10, 10, 5, 5, 5, 0]
    assert summary(out)["checks"][0]["outcome"] == "pass"


def test_only_a_ghost_that_is_confirmed_in_the_path_is_braked_for():
    def braked(frames, in_path=True):
        return ghosts_at(np.array(frames) / 10, in_path, [0] * len(frames)).braked_for(Tracker(3, 5)).frame.tolist()

    assert [braked([0, 2, 4, 5]), braked([0, 2, 5]), braked([0, 1, 2], False), braked([0]), braked([])] == [
        [4],
        *[[]] * 4,
    ]
    assert not len(ghosts_at([0, 0.1, 0.2]).braked_for(Tracker(3, 5)))


def test_the_geojson_has_the_route_the_incidents_and_the_ghosts_where_they_stood(out):
    by_kind = {}
    for feature in json.loads((out / "route.geojson").read_text())["features"]:
        by_kind.setdefault(feature["properties"]["kind"], []).append(feature["geometry"]["coordinates"])
    assert by_kind["route"][0][0] == list(START)
    assert (by_kind["route"][-1][-1][1] - START[1]) * 111_195 == pytest.approx(30 * SPEED, abs=8)
    assert [len(by_kind[kind]) for kind in ("incident", "braking ghost", "ghost")] == [
        len(summary(out)["incidents"]),
        5,
        5,
    ]
    east, north = (np.array(by_kind["ghost"][0]) - START) * 111_195 * [np.cos(np.radians(START[1])), 1]
    assert (east, north) == pytest.approx((-6, 3 * SPEED + 20), abs=0.1)


def test_a_route_that_is_not_on_the_earth_is_a_table_and_no_geojson(clean):
    assert {row["place_frame"] for row in rows(clean / "route.csv")} == {"odom"}
    assert not (clean / "route.geojson").exists()
    assert (clean / "ghosts.csv").read_text().count("\n") == 1


def test_no_line_crosses_the_antimeridian_or_a_gap(tmp_path):
    place = np.array([179.9998, 179.9999, -179.9999, -179.9998, -179.9, -179.8999]) + 0j
    write_geojson(tmp_path / "a.json", Route(WGS84, np.arange(6.0), place, np.full(6, 30.0), np.full(6, 9.0)), [])
    assert [
        len(each["geometry"]["coordinates"]) for each in json.loads((tmp_path / "a.json").read_text())["features"]
    ] == [2] * 3


def test_the_page_leads_with_the_cost_and_its_map_leads_to_the_incidents(out):
    with opened(out / "report.html", width=380) as page:
        assert page.inner_text("h1").startswith("Obeying the limit would have stopped the vehicle")
        assert page.locator("#route .filled").count() == 5
        page.locator("#route circle").last.click()
        assert page.locator(".incident:target").count() == 1
        assert page.locator("#thresholds tbody tr").count() == 6
        assert not scrolls_sideways(page)


def test_the_cost_is_the_time_under_the_limit_and_more_evidence_wins_back_only_what_it_lacked():
    history = long_drive(hours=1 / 60, drops=1).history
    causes = [Cause.UNRELIABLE_FARTHER.given(), Cause.REFERENCE_REACH.given(), Cause.VIEW_COVERED.given()]
    limit, explanation = np.repeat([5.0, 5, 0], 200), [causes[tick // 200] for tick in range(600)]
    history = replace(history, speed=np.full(600, 10.0), top_speed=limit, explanation=explanation)
    cost = cost_of_obeying(history, Settings())
    assert [cost[key] for key in ("extra_seconds", "extra_share", "stops", "barred_metres")] == [40, 1, 1, 200]
    assert [cost["with_evidence"][key] for key in ("extra_seconds", "stops")] == [20, 1]
    assert cost_of_obeying(replace(history, speed=np.full(600, np.nan)), Settings()) is None


def test_encounters_are_in_the_table_the_summary_and_evaluate_alike(clean, capsys):
    table, (risk, _) = rows(clean / "encounters.csv"), summary(clean)["encounters"]
    assert [*table[0]][:6] == ["track", "camera", "class", "first_distance", "confirmed_at", "longest_gap"]
    assert [float(table[0][key]) for key in ("first_distance", "confirmed_at", "longest_gap")] == [60, 54.8, 0]
    late = [row for row in table if row["outcome"] in ("late", "lost")]
    assert risk["late"] == len(late) > 10 and all(int(row["track"]) >= 35 for row in late)
    assert risk["late_share"] < risk["late_share_bound"] < 1
    capsys.readouterr()
    assert pcd("evaluate", clean, "--config", clean.with_suffix(".yaml"), "--json") == 0
    evaluated = json.loads(capsys.readouterr().out)["encounters"]
    assert (evaluated["late"], evaluated["late_per_100_km"]) == pytest.approx((len(late), len(late) / 0.003), rel=0.02)


def test_compare_fails_on_more_ghosts_and_not_on_fewer_or_on_a_table(out, clean, tmp_path, capsys):
    assert [pcd("compare", *runs) for runs in ((out, clean), (out, out), (clean / "samples.csv", out))] == [0, 0, 0]
    assert "ghosts are not compared" in capsys.readouterr().err
    assert pcd("compare", clean, out, "--json", "--out", tmp_path) == 1
    compared = json.loads(capsys.readouterr().out)
    assert (compared["worse"], compared["ghosts"]["reason"]) == ([], "ghosts rose from 0 to 10")
    assert compared["classes"]["vehicle"]["encounters"].keys() == {"baseline", "candidate"}
    assert "<failure" in (tmp_path / "compare.xml").read_text()


def test_equal_detectors_whose_ghosts_come_in_bursts_seldom_differ():
    def bursts(random, count):
        return ghosts_at(np.repeat(random.uniform(0, 600, count), 5) + random.uniform(0, 1, 5 * count))

    def outcome(seed, factor):
        random = np.random.default_rng(seed)
        runs = bursts(random, random.poisson(15)), bursts(random, random.poisson(15 * factor))
        return ghost_changes(*runs, Tracker(3, 5)).verdict.outcome

    assert sum(outcome(seed, 1) == "worse" for seed in range(60)) <= 2
    assert sum(outcome(seed, 4) == "worse" for seed in range(10)) >= 9


def test_export_writes_ghosts_as_hard_negatives_the_surest_first(out, tmp_path):
    assert pcd("export", out, "--ghosts", "--out", tmp_path, "--per-object", 1) == 0
    content = json.loads((tmp_path / "annotations.json").read_text())
    assert [image["ghosts"][0]["confidence"] for image in content["images"]] == [0.85] * 5 + [0.55] * 5
    assert content["images"][0]["ghosts"][0]["bbox"] == [*BOX[:2], 40, 40]
    assert content["annotations"] and all(each["bbox"][1] == 80 for each in content["annotations"])


def test_an_expectation_bounds_the_ghosts_and_is_skipped_where_they_are_unknown():
    def outcome(ghosts, braking, **keys):
        return judge_ghosts("", Expectation(**keys), 360, ghosts, braking).outcome

    assert [outcome(each, None, max_ghosts_per_hour=30) for each in (3, 4, None)] == ["pass", "fail", "skip"]
    assert [outcome(9, each, max_braking_ghosts=0) for each in (0, 1, None)] == ["pass", "fail", "skip"]


def test_the_rate_on_diagnostics_is_of_the_last_ten_minutes():
    rate = GhostRate()
    for second in range(1, 1000):
        rate.add(
            QualityReport(0.0, is_frame=True, camera=CAMERA, ghosts=int(second < 300 or second % 100 == 50)), second
        )
    assert rate.components(1000)["ghosts"][2] == {f"{CAMERA}: ghosts an hour": "36"}


def test_a_place_is_poor_only_if_several_drives_found_it_so():
    def route(*poor, frame="map"):
        x = np.arange(0, 2000.0, 5)
        ranges = np.where(np.abs(x[:, None] - [*poor, 1e9]).min(1) < 20, 10.0, 40) * (x > 100)
        return Route(frame, x, x + 0j, ranges, ranges)

    routes = {"a": route(500, 900), "b": route(510), "c": route(1500), "d": route(900, frame="odom")}
    (place,) = poor_places(comparable(routes))
    assert (place["poor_on"], place["passed_by"], place["assured_range"]) == (["a", "b"], 3, 10)
    assert place["x"] == pytest.approx(505, abs=25)


def test_a_fleet_pools_its_encounters_and_maps_its_poor_places(out, tmp_path):
    jobs = [Job(out, shutil.copytree(out, tmp_path / name), Settings()) for name in ("monday", "tuesday")]
    pooled = pool([FleetDrive(job, summary(out)) for job in jobs], tmp_path)
    assert [pooled["encounters"][0][key] for key in ("judged", "km")] == [
        2 * summary(out)["encounters"][0][key] for key in ("judged", "km")
    ]
    (feature, *_) = json.loads((tmp_path / "places.geojson").read_text())["features"]
    assert feature["properties"]["poor_on"] == ["monday", "tuesday"]
    assert "2 of 2" in (tmp_path / "report.html").read_text()


def test_a_notebook_gets_every_table_with_its_types(out, clean):
    tables = notebook.read(out).tables
    assert {name: len(table) for name, table in tables.items()} == {
        path.stem: len(rows(path)) for path in out.glob("*.csv")
    }
    assert tables["ghosts"].schema == notebook.read(clean).tables["ghosts"].schema
