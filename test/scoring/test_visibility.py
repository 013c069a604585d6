import math
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.air import looks_at, recorded_looks
from pcd_ros.scoring.camera.visibility import extinction_of

STREETS = {
    "town": {"seed": 2, "traffic": {"parked": 40, "oncoming": 30, "pedestrians": 60}},
    "turn": {"bends": [{"start": 30, "radius": 12, "angle": 90}]},
}


def street(name, **weather):
    sensors = {"camera": {"width": 480, "height": 270, "rate": 1}, "lidar": {"rate": 1, "field_of_view": 60}}
    return looks_at({"duration": 5, "speed": 12, "weather": weather, **sensors, **STREETS[name]})


@pytest.mark.parametrize("name", STREETS)
@pytest.mark.parametrize("visibility", [40, 90])
def test_the_extinction_of_fog_is_measured_alike_in_a_street_and_in_a_turn(name, visibility):
    found = [extinction_of(*look) for look in street(name, fog={"kind": "fog", "visibility": visibility})]
    assert len(found) >= 4 and found == pytest.approx([3 / visibility] * len(found), rel=0.15)


@pytest.mark.parametrize("rate", [30, 100])
def test_rain_that_has_just_dimmed_the_sky_measures_as_thick_as_rain_that_was_always_there(rate):
    begun, steady = (street("town", rain={"kind": "rain", "rate": rate, "start": start})[3:] for start in (1.5, 0))
    expected = [extinction_of(*look) for look in steady]
    assert expected and [extinction_of(*look) for look in begun] == pytest.approx(expected, rel=0.15)


@pytest.mark.parametrize("weather", [{}, {"night": {"kind": "darkness"}}], ids=["day", "night"])
def test_clear_air_has_next_to_none(weather):
    assert all(extinction_of(*look) < 0.008 for name in STREETS for look in street(name, **weather))


def test_it_is_unknown_without_a_picture_or_without_a_lidar():
    image, cells, view = street("town")[0]
    assert math.isnan(extinction_of(image, cells[:0], view))
    for width, pixels in [(0, 0), (160, 0), (160, 161)]:
        odd = replace(image, thumbnail_width=width, thumbnail=np.zeros(pixels, np.uint8))
        assert math.isnan(extinction_of(odd, cells, view))


@pytest.mark.parametrize("name", ["kitti_road", "night_highway"])
def test_real_clear_air_is_clear(data, name):
    [looks] = recorded_looks(data / "bags" / name).values()
    assert max(extinction_of(*look) for look in looks) < 0.008
