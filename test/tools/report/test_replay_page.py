import json
from dataclasses import replace

import numpy as np
import pytest
from support.browser import opened, scrolls_sideways
from support.recorded_misses import CAMERA, MISSED_FROM, bag_with_misses, replayed

from benchmarks.long_drive import long_drive, page_of
from pcd_ros.tools.report import replay

NAME = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drive")
    faults = {"mud": {"kind": "covered", "start": 12, "end": 14}}
    return replayed(bag_with_misses(folder / f"{NAME}.mcap"), folder / "out", faults=faults)


def test_the_summary_agrees_with_what_the_planner_got_and_names_the_causes(out):
    summary = json.loads((out / "summary.json").read_text())
    limit = np.loadtxt(out / "planner.csv", delimiter=",", skiprows=1, usecols=3, comments=None)
    assert summary["planner"]["usable_share"] == pytest.approx(np.mean(limit > 0), abs=0.01)
    assert sum(each["share"] for each in summary["planner"]["limits"]) == pytest.approx(1, abs=0.01)
    (fault,) = (each for each in summary["incidents"] if each["kind"] == "fault")
    assert fault["time"] - summary["start"] == pytest.approx(12.3, abs=0.4)
    assert "covered" in fault["cause"]
    lost = next(each for each in summary["incidents"] if each["time"] >= MISSED_FROM)
    assert lost["assured_range"][1] < lost["assured_range"][0]
    assert lost["objects"] and all(each["near"] >= 15 and each["quality"] == 0 for each in lost["objects"])
    assert all(frame["camera"] == CAMERA and frame["stamp"] >= MISSED_FROM for frame in lost["frames"])


def test_the_page_leads_with_the_planner_and_its_timeline_leads_to_the_incidents(out):
    with opened(out / "report.html", width=380) as page:
        assert page.inner_text("h1").startswith("The planner had a range to drive on")
        assert NAME in page.inner_text("main")
        assert not scrolls_sideways(page)
        plot = page.locator("#timeline .plot").first
        plot.click(position={"x": plot.bounding_box()["width"] * 12.5 / 30, "y": 50})
        assert page.inner_text(":target h3").startswith("Fault at 12.")
        assert page.locator(":target img").evaluate_all("all => all.map(each => each.naturalWidth)") == [320, 320]
        assert page.locator("#settings tr", has_text="faults.mud.kind").inner_text().split()[1:] == [
            '"covered"',
            "changed",
        ]


def test_a_long_drive_gives_a_small_page_with_its_blind_spot_first(tmp_path):
    drive = long_drive(hours=0.5, drops=100)
    drive = replace(
        drive,
        history=replace(
            drive.history, explanation=[replace(each, class_name=NAME) for each in drive.history.explanation]
        ),
    )
    (tmp_path / "report.html").write_text(page_of(drive, checks_left_out=["a covered camera is not noticed"]))
    assert (tmp_path / "report.html").stat().st_size < 1e6
    with opened(tmp_path / "report.html", width=380) as page:
        assert page.locator(".incident").count() == replay.MOST_INCIDENTS
        assert "objects over 2 m tall" in page.locator("#worse li").first.inner_text()
        assert page.locator("svg.plan").count() == 2
        assert page.get_by_text("Regime 1, ").count() >= 2
        assert "a covered camera is not noticed" in page.inner_text("#left-out")
        assert page.locator("img").count() == 0
        assert not scrolls_sideways(page)
