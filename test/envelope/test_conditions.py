from dataclasses import replace
from itertools import combinations, pairwise

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.views import conditions_in, health_of, picture, watched

from benchmarks.spoilt_views import STREETS, exposed
from pcd_ros.envelope.conditions import ViewWatch, between, conditions_of, departure, difference, restored, stored
from pcd_ros.envelope.profile.format1 import cues_for
from pcd_ros.recordings.bag import Bag
from pcd_ros.sensors.images import decode_image
from pcd_ros.sensors.types import ImageHealth
from pcd_ros.simulation.weather import Weather

NIGHT, DUSK = Weather(daylight=0), Weather(daylight=0.25)
SHARE = st.floats(0, 1)


def fog(visibility, daylight=1.0):
    return Weather(fog=3 / visibility, daylight=daylight)


def under(weather, street="empty"):
    return conditions_in(picture(street, weather=weather))


@pytest.fixture(scope="module")
def day():
    return conditions_in(picture())


def test_all_streets_on_a_clear_day_are_one_condition():
    seen = [conditions_in(picture(street, time)) for street in STREETS for time in (0.0, 4.0, 9.0)]
    assert max(departure(*pair) for pair in combinations(seen, 2)) < 0.7


@pytest.mark.parametrize(
    ("weather", "words"),
    [(fog(100), "fog"), (fog(30), "fog"), (Weather(rain=64), "rain"), (DUSK, "darker"), (NIGHT, "darker")],
)
def test_weather_is_another_condition_and_is_named(day, weather, words):
    assert departure(under(weather), day) > 1.5
    assert words in difference(under(weather), day).value
    assert words not in difference(day, under(weather)).value


def test_a_blurred_lens_is_another_condition(day):
    blurred = conditions_in(cv2.GaussianBlur(picture(), (0, 0), 2))
    assert departure(blurred, day) > 1.5 and "blurred" in difference(blurred, day).value


def test_night_is_not_day_when_the_exposure_holds_the_mean(day):
    night = conditions_in(exposed(picture("empty", weather=NIGHT), picture().mean()))
    assert departure(night, day) > 3 and "poor light" in difference(night, day).value


def test_fog_that_thickens_slowly_adds_up_to_several_conditions(day):
    centre, begun_at = day, []
    for visibility in np.geomspace(1000, 30, 25):
        if departure(present := under(fog(visibility)), centre) >= 1:
            centre, begun_at = present, [*begun_at, visibility]
    assert begun_at[0] > 200
    assert len(begun_at) >= 4 and all(later > earlier / 2 for earlier, later in pairwise(begun_at[1:]))


def test_dusk_lies_between_day_and_night_and_fog_does_not(day):
    assert between(under(DUSK), day, under(NIGHT)) and between(under(DUSK), under(NIGHT), day)
    assert not between(under(fog(100)), day, under(NIGHT))
    assert not between(under(NIGHT), day, under(DUSK))
    assert not between(under(NIGHT), day, day)


def test_a_foggy_night_does_not_lie_between_fog_and_night():
    assert not between(under(fog(50, daylight=0.1)), under(fog(50)), under(NIGHT))


@pytest.mark.parametrize("rate", [2, 5, 10, 30])
def test_a_sudden_change_settles_within_a_third_of_a_second_with_nothing_halfway(day, rate):
    clear, foggy, watch = health_of(picture()), health_of(picture(weather=fog(30))), ViewWatch()
    for index in range(3 * rate):
        health = foggy if index // rate == 1 else clear
        watch.add(health, index / rate)
        assert min(departure(watch.present, conditions_of(each)) for each in (clear, foggy)) == 0
        if index % rate >= 0.3 * rate:
            assert departure(watch.present, conditions_of(health)) == 0


@pytest.mark.parametrize(("rate", "frames"), [(5, 1), (10, 2), (30, 6)])
def test_a_wiper_or_a_flash_changes_nothing(day, rate, frames):
    clear, dark, watch = health_of(picture()), health_of(picture(weather=NIGHT)), ViewWatch()
    for index in range(3 * rate):
        watch.add(dark if index >= rate and index % rate < frames else clear, index / rate)
        assert departure(watch.present, day) == 0


def test_blank_and_repeated_frames_say_nothing_of_the_conditions():
    watch = ViewWatch()
    watch.add(replace(health_of(picture()), blank=True), 0.0)
    watch.add(replace(health_of(picture()), repeated=True), 0.1)
    assert watch.present is None


@given(levels=st.tuples(*[SHARE] * 6), width=st.floats(1, 12), noise=st.floats(0, 100))
def test_any_conditions_survive_being_stored(levels, width, noise):
    health = ImageHealth(0.0, "camera", 640, 360, *levels[:3], False, "", False, "", *levels[3:], width, noise)
    kept = stored(conditions_of(health))
    assert all(0 <= value < np.inf for value in kept.values())
    assert departure(restored(kept), conditions_of(health)) < 0.001


@pytest.mark.parametrize(("name", "factor"), [("brightness", 2.0), ("contrast", 1.85), ("sharpness", 1.5)])
def test_a_profile_of_format_1_is_matched_by_its_three_statistics(day, name, factor):
    old = {key: getattr(health_of(picture()), key) for key in ("brightness", "contrast", "sharpness")}
    assert stored(restored(old)) == pytest.approx(old, abs=1e-5)
    for change in (factor, 1 / factor):
        assert departure(day, restored(old | {name: old[name] * change**0.9}), cues_for(old)) < 1
        assert departure(day, restored(old | {name: old[name] * change**1.1}), cues_for(old)) > 1


@pytest.mark.parametrize("name", ["kitti_city", "kitti_road", "night_highway", "lyft_street"])
def test_each_camera_of_a_clean_recording_stays_in_one_condition_and_unobscured(data, name):
    with Bag(data / "bags" / name) as bag:
        topics = [topic for topic, kind in bag.topics.items() if kind.endswith("Image")]
        assert topics
        for topic in topics:
            packets = list(bag.packets([topic]))
            rate = (len(packets) - 1) / (packets[-1].time - packets[0].time)
            pictures = (decode_image(packet.message).bgr for packet in packets)
            present, obscured = zip(*((each.present, each.obscured) for each in watched(pictures, rate)), strict=True)
            assert max(departure(*pair) for pair in combinations(present[::2], 2)) < 0.9
            assert not any(obscured)
