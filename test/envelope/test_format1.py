from pathlib import Path

import pytest
import yaml
from support.envelope import CLEAR, FOG, TUNNEL, Vehicle, traffic, true_pcd

from pcd_ros.envelope.profile import load_profile, pool, profile_of, save_profile
from pcd_ros.envelope.types import Status
from pcd_ros.settings import Settings

FORMAT_1 = Path(__file__).with_name("format1.yaml")  # saved by release 0.1.0 from generated traffic
# Saved by release 0.2.0, which had started from that file and met 60 s of vehicles at a reach of 45 m.
CARRIED = Path(__file__).with_name("format2_with_summary.yaml")
# What release 0.2.0 gave on a clear day: vehicles and then pedestrians, under warning, nominal and braking.
BEFORE = [79.78, 59.5, 48.62, 56.43, 41.37, 36.26]


def started(path, **settings):
    return Vehicle(Settings(envelope={"profile": str(path)}, **settings))


def first_ranges(vehicle):
    return [each.assured_range for each in vehicle.drive(1)[-1].estimates[:6]]


def objects_in(profile):
    (conditions,) = profile.cameras.values()
    return sorted(each.objects for each in conditions)


def test_it_gives_nearly_the_ranges_that_it_gave_and_no_longer_ones():
    vehicle = started(FORMAT_1)
    for now, before in zip(first_ranges(vehicle), BEFORE, strict=True):
        assert 0.85 * before < now <= before
    vehicle.image = FOG
    envelope = vehicle.drive(1)[-1]
    assert envelope.status == Status.PRIOR and 0.85 * 17.61 < envelope.assured_range <= 17.61
    vehicle.image = TUNNEL
    assert vehicle.drive(1)[-1].assured_range == 0


@pytest.mark.parametrize(
    ("quality", "probability", "before"),
    [(0.1, 0.8, 48.62), (0.5, 0.6, 48.62), (0.4, 0.3, 59.5), (0.1, 0.1, 79.78), (0.6, 0.8, 0), (0.5, 0.9, 0)],
)
def test_a_rule_that_it_was_not_saved_under_gets_no_more_than_it_did(quality, probability, before):
    vehicle = started(FORMAT_1, rules={"braking": {"quality": quality, "probability": probability}})
    assert 0.8 * before <= first_ranges(vehicle)[2] <= before


def test_it_gives_way_to_a_drop():
    assert started(FORMAT_1).meet(15, reach=10)[-1].estimates[2].assured_range <= true_pcd(10, 0.8)


def test_it_does_not_override_a_shorter_range_that_a_later_drive_shows(tmp_path):
    later = profile_of(traffic(1, 300, reach=45), Settings(), CLEAR)
    save_profile(pool([load_profile(FORMAT_1), later]), tmp_path / "both.yaml")
    assert 0.8 < first_ranges(started(tmp_path / "both.yaml"))[2] / true_pcd(45, 0.8) <= 1


def test_it_is_saved_in_todays_format_with_the_same_ranges_and_can_be_added_to(tmp_path):
    path, before = tmp_path / "next.yaml", load_profile(FORMAT_1)
    save_profile(before, path)
    assert yaml.safe_load(path.read_text())["version"] == 3 and "frequencies" not in path.read_text()
    assert first_ranges(started(path)) == pytest.approx(first_ranges(started(FORMAT_1)))
    assert objects_in(pool([before, load_profile(path)])) == objects_in(before)
    vehicle = started(path)
    vehicle.meet(20, seed=7)
    fog, clear = objects_in(before)
    assert objects_in(vehicle.stage.profile()) == [fog, clear + len(set(traffic(7, 20).track))]


def test_a_file_of_format_2_that_carries_a_summary_keeps_both_and_is_no_longer_than_its_objects_show():
    stored = yaml.safe_load(CARRIED.read_text())["cameras"][0]["conditions"]
    later = sum(each["objects"] for condition in stored for each in condition["classes"].values())
    assert sum(objects_in(load_profile(CARRIED))) == later + sum(objects_in(load_profile(FORMAT_1))) > later > 0
    ranges = first_ranges(started(CARRIED))
    assert all(0 < now <= before for now, before in zip(ranges, BEFORE, strict=True))
    assert ranges[2] < 1.05 * true_pcd(45, 0.8)
