import csv
import json
import math
from dataclasses import replace

import numpy as np
import pytest
from support.browser import opened, scrolls_sideways

from pcd_ros.cli.main import main
from pcd_ros.settings import Settings
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.simulator import Simulator
from pcd_ros.tools.campaign.figures import figures_of, write_trials
from pcd_ros.tools.campaign.findings import Kind, findings
from pcd_ros.tools.campaign.page import campaign_page
from pcd_ros.tools.campaign.trial import FIXED, IDEAL, NO_OBSTACLES, OURS, UNLIMITED, Run, Trial
from pcd_ros.tools.campaign.truth import Course, path_in_view
from pcd_ros.tools.drive import survey
from pcd_ros.tools.drive.journey import NOBODY, Collision, Journey

CONTRACT = ["seed", "collisions", "collisions_unlimited", "duration", "duration_ideal", "too_long", "stranded"]
TICKS = 600


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def steps(*values):
    """A minute in equal parts."""
    return np.repeat(np.array(values, float), TICKS // len(values))


def course_of(ranges, true_pcd=(50,), speed=(10,), gap=(math.nan,), in_view=(math.inf,), collisions=()):
    time, gaps = np.arange(TICKS) / 10, steps(*gap)
    nearest = np.where(np.isnan(gaps), NOBODY, 7)
    journey = Journey(time, 10 * time, steps(*speed), steps(10), gaps, nearest, ("",) * TICKS, collisions, 0.0)
    return Course(journey, steps(*ranges), ("why",) * TICKS, steps(*true_pcd), steps(*in_view))


def kinds(course, healthy=True):
    return [each.kind for each in findings(course, Settings(), healthy)]


def trial_of(seed, ours, ideal, hits=0):
    runs = {OURS: Run(hits, ours, 900), NO_OBSTACLES: Run(2, ours, 900), IDEAL: Run(0, ideal, 900)}
    runs |= {UNLIMITED: Run(3, 70, 1000)} | {name: Run(int(v > 6), 1000 / v, 1000) for name, v in FIXED.items()}
    return Trial(seed, "", "", runs, 100.0, 0.1 * seed, 0.0, ours == math.inf, 1, None, [])


def test_a_short_campaign_writes_its_table_and_a_scenario_that_repeats_its_drive(tmp_path, monkeypatch):
    (tmp_path / "street.yaml").write_text("{extends: survey, duration: 18, traffic: {parked: 60, pedestrians: 150}}")
    monkeypatch.setattr(survey, "STREET", tmp_path / "street.yaml")
    out = tmp_path / "campaign"
    assert main(["campaign", "--drives", "2", "--seed", "2", "--length", "120", "--out", str(out)]) == 0
    rows = rows_of(out / "campaign.csv")
    assert len(rows) == 2 and list(rows[0])[:7] == CONTRACT
    row = rows[0]
    main(["drive", str(out / row["scenario"]), "--out", str(tmp_path / "again")])
    again = json.loads((tmp_path / "again" / "summary.json").read_text())["drive"]
    assert (again["collisions"], again["unlimited"]["collisions"]) == (
        int(row["collisions"]),
        int(row["collisions_unlimited"]),
    )
    assert again["distance"] == pytest.approx(float(row["distance"]), abs=0.06)
    assert again["distance"] > 0
    assert (again["duration"] if again["arrived"] else math.inf) == float(row["duration"])
    assert float(row["duration"]) >= float(row["duration_ideal"]) or float(row["too_long"]) > 0


def test_a_campaign_replaces_nothing_of_the_users(tmp_path, capsys):
    (tmp_path / "campaign.csv").write_text("mine")
    assert main(["campaign", "--out", str(tmp_path)]) == 2
    assert "not from `pcd campaign`" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("course", "needless"),
    [
        (course_of([45, 31]), []),
        (course_of([45, 29]), [True]),
        (course_of([45, 29, 45, 10]), [True, True]),
        (course_of(np.linspace(45, 15, TICKS)), []),
        (course_of([45, *np.linspace(45, 0, 19)] + [0] * 580), [True]),
        (course_of([45, 20], true_pcd=[50, 25]), [False]),
        (course_of([45, 45, 45, 20], true_pcd=[50, 25, 25, 25]), [False]),
        (course_of([45, 20], in_view=[math.inf, 20]), [False]),
        (course_of([45, 20], gap=[math.nan, 16]), [False]),
    ],
)
def test_a_fall_is_a_third_of_the_range_within_10_s_and_is_needless_without_a_cause(course, needless):
    assert [fall.needless for fall in course.falls()] == needless


def test_a_vehicle_is_stranded_only_with_a_free_path_and_a_usable_detector():
    standing = {"ranges": [0], "speed": [5, 0, 0]}
    assert course_of(**standing).stranded_at() == 200
    assert course_of(**standing, gap=[3]).stranded_at() is None
    assert course_of(**standing, true_pcd=[9]).stranded_at() is None
    assert course_of([0], speed=[5, 5, 0]).stranded_at() is None


def test_each_kind_of_fault_is_found_and_a_sound_drive_has_none():
    assert kinds(course_of([40])) == []
    assert kinds(course_of([40], true_pcd=[50, 20]), healthy=False) == [Kind.TOO_LONG]
    assert kinds(course_of([40], in_view=[math.inf, 12])) == [Kind.OUT_OF_VIEW]
    assert kinds(course_of([0], speed=[0])) == [Kind.STRANDED, Kind.NO_RANGE]
    hit = (Collision(5.0, 50, 10, 7, "truck", ""),)
    closing = np.append(np.linspace(50, 0, 51), [math.nan] * (TICKS - 51))
    assert kinds(course_of([45], gap=closing, collisions=hit)) == [Kind.COLLISION, Kind.OBSTACLE]
    (late,) = findings(course_of([45], gap=np.where(closing < 9, closing, math.nan), collisions=hit), Settings(), True)
    assert "too near to stop" in late.words


def test_the_path_leaves_the_view_before_a_turn():
    scenario = Scenario(bends=[{"start": 200, "radius": 10, "angle": 90}])
    far, near = path_in_view(scenario, Simulator(scenario, roles=()), np.array([0.0, 195.0]))
    assert far == math.inf and 12 < near < 20


def test_the_figures_and_the_page_count_a_route_that_was_not_finished_against_us(tmp_path):
    trials = [
        trial_of(0, 110, 100),
        trial_of(1, math.inf, 100),
        trial_of(2, 125, 100, hits=1),
        trial_of(3, 90, math.inf),
    ]
    trials[2] = replace(trials[2], findings=findings(course_of([0], speed=[0]), Settings(), True))
    figures = figures_of(trials)
    assert (figures["time_against_ideal"], figures["stranded"], figures["too_long"]) == (1.25, 1, 0.15)
    assert (figures["fixed_limit_as_safe"], figures["speed_against_fixed"]) == ("Fixed at 6 m/s", 1.33)
    assert figures["needless_falls_per_hour"] == 36
    write_trials(tmp_path / "campaign.csv", trials)
    times = [(row["duration"], row["duration_ideal"]) for row in rows_of(tmp_path / "campaign.csv")]
    assert (times[1], times[3]) == (("inf", "100.0"), ("", ""))
    (tmp_path / "report.html").write_text(campaign_page(figures | {"seed": 0, "length": 1000, "errors": []}, trials))
    with opened(tmp_path / "report.html", width=380) as page:
        assert page.locator(".plot path.points").count() == 4
        assert "It stood with a free path" in page.inner_text("main")
        assert not scrolls_sideways(page)
