import pytest

from pcd_ros.errors import InputError
from pcd_ros.scoring.types import WGS84
from pcd_ros.tools.report.route import Route


def read(tmp_path, *frames, y=49):
    rows = [f"{at},{frame},8.4,{y},20,9" for at, frame in enumerate(frames)]
    (tmp_path / "route.csv").write_text("\n".join(["time,place_frame,x,y,assured_range,max_speed", *rows]))
    return Route.read(tmp_path / "route.csv")


def test_a_frame_is_the_same_in_another_spelling(tmp_path):
    assert read(tmp_path, "WGS84", "WGS84").frame == WGS84
    assert read(tmp_path, "Map.", "map", "map").frame == "map"
    assert read(tmp_path) is None


@pytest.mark.parametrize(
    ("frames", "y", "cause"),
    [
        (("", ""), 49, "row 2: place_frame has no value"),
        (("map", "odom", "map"), 49, "row 3: place_frame is not 'map'"),
        ((WGS84, WGS84), 5e6, "row 2: y is 5000000, outside -90 to 90"),
    ],
)
def test_places_that_are_not_in_one_known_frame_are_refused(tmp_path, frames, y, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, *frames, y=y)
