import cv2
import numpy as np
import pytest
from support.views import health_of, picture, watched

from benchmarks.spoilt_views import COVERS, LOW_COVERS, STREETS, covered, exposed
from pcd_ros.simulation.image_weather import add_noise
from pcd_ros.simulation.weather import CLEAR, Weather

RATE = 5
HALF = "mud over the middle half"


def drive(seconds, street="town", moving=True, weather=CLEAR):
    random = np.random.default_rng(0)
    return [add_noise(picture(street, moving * i / RATE, weather), 1, random) for i in range(seconds * RATE)]


def behind(name, pictures):
    random = np.random.default_rng(1)
    return [covered(bgr, name, random) for bgr in pictures]


def obscured(pictures):
    return [watch.obscured for watch in watched(pictures, RATE)]


@pytest.mark.parametrize("moving", [True, False])
@pytest.mark.parametrize("name", COVERS)
def test_a_cover_that_was_there_from_the_start_is_found_within_two_seconds(name, moving):
    [(start, end)] = obscured(behind(name, drive(2, moving=moving)))[-1]
    assert start < 0.45 and end > 0.55


@pytest.mark.parametrize("name", LOW_COVERS)
def test_a_cover_below_a_free_horizon_is_found_while_driving_and_stays_when_the_vehicle_stops(name):
    pictures = drive(3, "empty")
    standing = [add_noise(pictures[-1], 1, np.random.default_rng(seed)) for seed in range(3 * RATE)]
    for [(start, end)] in obscured(behind(name, pictures + standing))[3 * RATE - 2 :]:
        assert start < 0.45 and end > 0.55


def lane_between(bgr):
    """An unmarked lane between verges of grass."""
    rows, columns = np.ogrid[-135:135, -240:240]
    return np.where((abs(columns) < 1.2 * rows)[..., None], np.uint8(110), bgr // np.uint8([2, 1, 2]))


def below(row, level):
    return lambda bgr: np.vstack([bgr[:row], np.full_like(bgr[row:], level)])


@pytest.mark.parametrize(
    "scene",
    [
        pytest.param(lane_between, id="bare asphalt"),
        pytest.param(below(136, 235), id="snow"),
        pytest.param(below(136, 8), id="unlit ground"),
        pytest.param(below(165, 60), id="high bonnet"),
    ],
)
def test_plain_ground_is_no_cover_while_driving(scene):
    random = np.random.default_rng(0)
    assert not any(obscured([add_noise(scene(bgr), 1, random) for bgr in drive(3, "empty")]))


@pytest.mark.parametrize("street", STREETS)
@pytest.mark.parametrize("weather", [CLEAR, Weather(daylight=0)], ids=["day", "night"])
def test_no_street_is_a_cover_while_driving(street, weather):
    assert not any(obscured(drive(2, street, weather=weather)))


def test_the_obscured_part_is_where_the_mud_is_for_as_long_as_it_is_there():
    clean = drive(2, "empty")
    spans = obscured([*clean, *behind(HALF, clean), *clean])
    assert not any(spans[: 3 * RATE]) and all(spans[4 * RATE - 2 : 5 * RATE]) and not spans[-1]
    [(start, end)] = spans[4 * RATE - 1]
    assert 0.18 < start <= 0.25 and 0.75 <= end < 0.82


def test_mud_on_the_left_leaves_the_right_clear():
    [(start, end)] = obscured(behind("mud over the left", drive(2)))[-1]
    assert start == 0 and 0.6 <= end < 0.7


def test_a_wiper_obscures_nothing():
    clean = drive(2) * 3
    wiped = [muddy if index % RATE < 2 else clean[index] for index, muddy in enumerate(behind(HALF, clean))]
    assert not any(obscured(wiped))


@pytest.mark.parametrize("street", STREETS)
@pytest.mark.parametrize(
    "weather", [CLEAR, Weather(fog=0.1), Weather(fog=0.03), Weather(rain=64), Weather(daylight=0)], ids=str
)
def test_no_street_or_weather_is_a_cover_even_at_a_standstill(street, weather):
    assert not any(obscured(drive(2, street, moving=False, weather=weather)))


def painted(rows, columns, level):
    bgr = picture("empty").copy()
    bgr[rows, columns] = level
    return add_noise(bgr, 1, np.random.default_rng(0))


@pytest.mark.parametrize(
    "scene",
    [
        pytest.param(lambda: painted(np.s_[:], np.r_[:70, 410:480], 0), id="black borders"),
        pytest.param(lambda: painted(np.s_[185:], np.s_[:], 40), id="bonnet"),
        pytest.param(lambda: painted(np.s_[:215], np.s_[:], 140), id="wall"),
        pytest.param(lambda: painted(np.s_[:175], np.s_[150:330], 250), id="sky beyond a crest"),
        pytest.param(lambda: cv2.resize(picture("empty")[100:], (480, 270)), id="bare road"),
        pytest.param(lambda: exposed(picture("empty", weather=Weather(daylight=0)), 130), id="amplified night"),
    ],
)
def test_plain_parts_of_a_scene_are_no_cover(scene):
    assert not health_of(scene()).covered


def test_the_path_is_sought_at_the_cameras_own_horizon():
    muddy = painted(np.s_[110:175], np.s_[180:300], 30)
    pitched_down = np.ascontiguousarray(np.roll(muddy, -65, axis=0))
    assert not health_of(pitched_down).covered
    assert health_of(pitched_down, horizon=0.26).covered == health_of(muddy).covered != 0
