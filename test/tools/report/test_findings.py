from dataclasses import replace

import numpy as np
import pytest
from support.envelope import traffic as approaching
from support.envelope import vehicles_only

from benchmarks.long_drive import long_drive
from benchmarks.two_detectors import detected, traffic
from pcd_ros.causes import Cause
from pcd_ros.envelope.profile import profile_of, save_profile
from pcd_ros.envelope.types import Sector, Status
from pcd_ros.recordings.tables import write_samples
from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.settings import Settings
from pcd_ros.tools.replay.job import Job
from pcd_ros.tools.replay.run import replay
from pcd_ros.tools.report.blind_spots import find_blind_spots
from pcd_ros.tools.report.drive_tables import ranked
from pcd_ros.tools.report.incidents import during_faults, find_incidents
from pcd_ros.tools.report.planner import planner_figures, sharp_drops
from pcd_ros.tools.report.timeline import Timeline

HISTORY = long_drive(hours=1 / 60, drops=2).history


def test_a_sharp_drop_is_over_three_metres_a_second_within_a_second():
    slow, stepwise = np.linspace(20, 5, 60), np.repeat([20, 18, 16, 14, 14, 14, 14], 4)
    assert [len(sharp_drops(np.array(each, float))) for each in (slow, stepwise, [9, 6], [9, 5.9], [4])] == [
        0,
        1,
        0,
        1,
        0,
    ]


def test_outrunning_is_the_time_above_the_limit_and_a_standing_vehicle_outruns_nothing():
    limit = np.repeat([0.0, 0, 10, 10], 150)
    figures = planner_figures(replace(HISTORY, top_speed=limit, speed=np.repeat([0.05, 5, 5, 11], 150)))
    assert (figures["usable_share"], figures["outrunning_seconds"], figures["outrunning_share"]) == (0.5, 30, 0.5)
    assert planner_figures(replace(HISTORY, speed=HISTORY.speed * np.nan))["outrunning_share"] is None


def test_a_side_cameras_fault_is_an_incident_and_spoils_only_its_own_frames():
    silent = (Sector(1, 2, "vehicle", "/left", Status.FAULT, 0, "", Cause.CAMERA_BLIND.given()),)
    coverage = tuple((time, silent * (10 <= at < 15)) for at, (time, _) in enumerate(HISTORY.coverage))
    stamps = {"/front": HISTORY.time - 1e9, "/left": HISTORY.time - 1e9}  # the cameras have a clock of their own
    incidents = find_incidents(replace(HISTORY, coverage=coverage, stamps=stamps), NO_SAMPLES)
    (fault,) = (each for each in incidents if each["kind"] == "fault")
    assert fault["cause"].startswith("camera blind")
    assert (fault["cameras"], fault["end"] - fault["time"]) == (["/left"], 5)
    times = stamps["/left"][[120, 120, 200]]
    samples = Samples.of([9, 9, 9], 0.0, time=times, camera=["/left", "/front", "/left"])
    assert during_faults(samples, incidents).tolist() == [True, False, False]


def test_a_detector_without_a_blind_spot_is_seldom_said_to_have_one():
    drives = (detected(traffic(60, seed), seed) for seed in range(20))
    assert sum(any(part["worse"] for part in find_blind_spots(each, {}, {}, Settings())) for each in drives) <= 1


def test_a_blind_bearing_comes_first_and_a_camera_with_farther_objects_is_not_blamed():
    samples = detected(traffic(200), 0)
    samples = replace(samples, camera=np.where(samples.distance > 55, "/tele", "/wide"))
    blind = replace(samples, quality=samples.quality * (np.abs(samples.bearing - np.radians(20)) > np.radians(10)))
    worse = [part["part"] for part in find_blind_spots(blind, {}, {}, Settings()) if part["worse"]]
    assert {"27° left to 21° left", "21° left to 15° left"} <= set(worse) and "/tele" not in worse


def test_thinning_a_long_timeline_keeps_a_drop_of_one_tick():
    history = long_drive(hours=0.2, drops=1).history
    ranges = np.where(np.arange(len(history.time)) == 1234, 0.0, 50.0)
    band = Timeline(replace(history, top_range=ranges), {}).range().marks[-2]
    assert " 2000L" in band.path


def test_a_fleet_is_ranked_by_what_its_planners_got():
    def drive(name, share, median, error=""):
        return {"name": name, "error": error, "planner": {"usable_share": share, "assured_range": {"median": median}}}

    drives = [drive("good", 1, 50), drive("short", 1, 20), drive("never", 0, 0), drive("unread", 0, 0, "damaged")]
    assert [each["name"] for each in ranked(drives)] == ["unread", "never", "short", "good"]


def test_a_change_blames_the_facing_cameras_objects_unless_the_image_showed_it():
    ahead = (Sector(-1, 1, "vehicle", "/front", Status.OK, 40, ""),)
    history = replace(
        HISTORY,
        regime=(np.arange(600) >= 100) + (np.arange(600) >= 110) * 1,  # a second camera notices it too
        coverage=tuple((time, ahead) for time, _ in HISTORY.coverage),
        stamps={"/rear": HISTORY.time, "/front": HISTORY.time},
    )
    failed = Samples.of(
        [20, 25, 300], 0.0, time=HISTORY.time[95], track=[1, 2, 3], camera=["/rear", "/front", "/front"]
    )

    def change(history):
        (incident,) = (each for each in find_incidents(history, failed) if each["kind"] == "change")
        return [each["track"] for each in incident["objects"]], {each["camera"] for each in incident["frames"]}

    assert change(history) == ([2], {"/front"})
    darker = [replace(each, change=Cause.DARKER) for each in history.explanation]
    assert change(replace(history, explanation=darker)) == ([], {"/front"})


def blind_at(samples, part):
    """The table, with bearings and heights, of a detector that misses one part."""
    one_in_eight = samples.track % 8 == 0
    bearing = np.where(one_in_eight & (part == "bearing"), np.radians(12), np.radians(samples.track % 5 - 2.0))
    height = np.where(one_in_eight & (part == "size"), 3.2, 1.5)
    missed = samples.distance < 15 if part == "distance" else one_in_eight
    return replace(samples, bearing=bearing, height=height, quality=np.where(missed, 0, samples.quality))


@pytest.mark.parametrize(
    ("part", "name", "in_the_profile"),
    [
        ("size", "from 2 m tall", False),
        ("size", "from 2 m tall", True),
        ("bearing", "15° left to 9° left", False),
        ("distance", "m away", False),
    ],
)
def test_the_part_that_limits_the_range_is_the_one_that_the_report_names(tmp_path, part, name, in_the_profile):
    samples, settings = blind_at(approaching(3, 70), part), vehicles_only()
    if in_the_profile:
        save_profile(profile_of(samples, settings), tmp_path / "profile.yaml")
        samples, settings = approaching(4, 3), vehicles_only(profile=str(tmp_path / "profile.yaml"))
    write_samples(tmp_path / "drive.csv", samples)
    summary = replay(Job(tmp_path / "drive.csv", tmp_path / "out", settings))
    (first, *_), reason = summary["blind_spots"], summary["envelope"]["final"]["reason"]
    what = first["failure"].partition(" (")[0]
    assert (first["by"], first["worse"]) == (part, True) and first["part"].endswith(name)
    assert "the detector misses" in reason and (part == "distance" or what in reason)
    assert first["holds_to"] == summary["envelope"]["final"]["assured_range"] == 0
    assert f"<li>vehicle: {what}" in (tmp_path / "out" / "report.html").read_text()
