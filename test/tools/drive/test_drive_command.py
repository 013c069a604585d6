import csv
import json

import pytest
from support.browser import opened, scrolls_sideways
from support.detector import detr_model

from pcd_ros.cli.main import main
from pcd_ros.errors import InputError
from pcd_ros.settings import Settings
from pcd_ros.simulation.scenario import load_scenario
from pcd_ros.tools.checks.judge import Judge
from pcd_ros.tools.drive import survey
from pcd_ros.tools.replay.folder import OUTPUTS

SENSORS = "camera: {width: 480, height: 270, rate: 5}\nlidar: {field_of_view: 60}\nradar: {rate: 0}\npoles: false\n"
SHORT_SIGHTED = """
extends: sensors.yaml
duration: 14
camera: {rate: 10}
speed: 14
detector: {pedestrian: 24}
actors: [{kind: pedestrian, x: 75}, {kind: sedan, x: 30, y: -3}, {kind: suv, x: 45, y: -3}]
expectations:
  gap: {least_gap: 1}
"""
STREET = "{duration: 20, speed: 14, poles: false, traffic: {parked: 60, oncoming: 50, pedestrians: 150}}"


def drive(folder, *options, scenario="scene.yaml", out="out"):
    status = main(["drive", str(folder / scenario), "--out", str(folder / out), *map(str, options)])
    return status, json.loads((folder / out / "summary.json").read_text()) if status < 2 else None


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drive")
    for name, text in {"sensors": SENSORS, "scene": SHORT_SIGHTED, "street": STREET}.items():
        (folder / f"{name}.yaml").write_text(text)
    return folder


@pytest.fixture(scope="module")
def obeyed(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(survey, "STREET", folder / "street.yaml")
        return drive(folder, "--make-profile")


def test_under_the_limit_a_short_sighted_vehicle_stops_in_time(folder, obeyed):
    status, summary = obeyed
    figures = summary["drive"]
    assert (status, figures["collisions"], figures["arrived"]) == (0, 0, None)
    assert 1 < figures["least_gap"] < 10
    assert figures["unlimited"]["collisions"] == 1
    assert [each["outcome"] for each in summary["checks"]] == ["pass"] * 2
    assert all((folder / "out" / name).exists() for name in OUTPUTS)
    rows, ticks = (
        list(csv.DictReader((folder / "out" / name).read_text().splitlines())) for name in ("drive.csv", "planner.csv")
    )
    assert list(rows[0]) == ["time", "x", "speed", "max_speed", "gap"]
    assert [(each["time"], each["max_speed"]) for each in rows] == [
        (each["time"], each["max_speed"]) for each in ticks
    ][: len(rows)]
    assert len(rows) == round(10 * figures["duration"]) + 1
    assert min(float(each["gap"]) for each in rows if each["gap"]) == pytest.approx(figures["least_gap"], abs=0.01)


def test_the_page_shows_both_drives(folder, obeyed):
    with opened(folder / "out" / "report.html", width=380) as page:
        assert page.inner_text("h1").startswith("Under the limit, the vehicle hit nothing and drove")
        assert "hit the pedestrian" in page.inner_text("#events")
        assert page.locator("#closed-loop svg").count() == 2
        assert not scrolls_sideways(page)


def test_with_the_limit_ignored_it_collides_just_as_the_other_page_says(folder, obeyed):
    status, summary = drive(folder, "--ignore-limit", "--junit", folder / "junit.xml", out="ignored")
    assert status == 1
    assert summary["drive"]["hit"] == obeyed[1]["drive"]["unlimited"]["hit"]
    assert 'failures="2"' in (folder / "junit.xml").read_text()


def test_without_a_profile_it_says_why_the_vehicle_never_moves(folder, capsys):
    (folder / "brief.yaml").write_text("{extends: sensors.yaml, duration: 1}")
    status, summary = drive(folder, "--scripted", scenario="brief.yaml", out="still")
    assert (status, summary["drive"]["distance"], summary["drive"]["duration"]) == (0, 0, 1)
    assert "--make-profile" in capsys.readouterr().out


def test_the_driver_brakes_for_what_a_users_model_sees_and_the_pictures_are_kept(folder):
    car_ahead = ({3: 0.9}, (0.5, 0.55, 0.2, 0.3))
    model = detr_model(folder / "model.onnx", [car_ahead])
    (folder / "ghost.yaml").write_text("{extends: sensors.yaml, duration: 2}")
    _, summary = drive(folder, "--ignore-limit", "--model", model, scenario="ghost.yaml", out="model")
    assert summary["drive"]["distance"] < 12 * 2 - 1
    assert summary["frames"]["images"] == 11
    assert summary["input_path"] == str(folder / "model" / "pictures")


def test_a_drive_csv_of_somebody_else_is_not_replaced(folder, capsys):
    (folder / "drive.csv").write_text("mine")
    assert drive(folder, out=".")[0] == 2
    assert "not from `pcd drive`" in capsys.readouterr().err
    assert (folder / "drive.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("arrived", "duration", "outcome"), [(True, 9, "pass"), (True, 9.1, "fail"), (False, 5, "fail")]
)
def test_a_longest_time_is_met_only_by_arriving_and_a_replay_skips_it(arrived, duration, outcome):
    judge = Judge(Settings(expectations={"time": {"longest_time": 9}}))
    assert judge.results()[0].outcome == "skip"
    judge.add_drive({"arrived": arrived, "duration": duration})
    assert judge.results()[0].outcome == outcome


def test_a_longest_time_needs_a_route(folder, capsys):
    (folder / "endless.yaml").write_text("expectations: {time: {longest_time: 9}}")
    assert drive(folder, scenario="endless.yaml", out="endless")[0] == 2
    assert "needs a length" in capsys.readouterr().err


def test_a_scenario_takes_its_keys_over_those_that_it_extends(folder):
    (folder / "own.yaml").write_text("{extends: [scene.yaml, in_rain], camera: {rate: 2}, actors: [], profile: p.yaml}")
    scenario = load_scenario(folder / "own.yaml")
    assert (scenario.camera.rate, scenario.camera.width, scenario.actors) == (2, 480, ())
    assert (list(scenario.weather), scenario.profile) == (["rain"], str(folder / "p.yaml"))
    assert load_scenario("ncap_cpna+at_night").actors == load_scenario("ncap_cpna").actors
    (folder / "loop.yaml").write_text("extends: loop.yaml")
    with pytest.raises(InputError, match="extends itself"):
        load_scenario(folder / "loop.yaml")


def test_a_profile_is_made_in_each_weather_that_a_scenario_passes_through(folder):
    weather = "{night: {kind: darkness}, fog: {kind: fog, start: 5, end: 9, ramp: 2}}"
    (folder / "weather.yaml").write_text(f"weather: {weather}")
    night, both = survey.weathers_of(load_scenario(folder / "weather.yaml"))
    assert (list(night), list(both), both["fog"].strength(0), both["fog"].strength(99)) == (
        ["night"],
        ["night", "fog"],
        1,
        1,
    )
