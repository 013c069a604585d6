from dataclasses import replace

import numpy as np
import pytest

from pcd_ros.errors import InputError
from pcd_ros.recordings.labels import read_labels, write_labels
from pcd_ros.settings import Settings

HEADER = "time,track,class,distance,x1,y1,x2,y2,occluded,truncated\n"


def read(tmp_path, rows, settings=None):
    (tmp_path / "labels.csv").write_text(HEADER + "\n".join(rows))
    return read_labels(tmp_path / "labels.csv", settings)


def test_only_visible_whole_objects_of_our_classes_are_scorable(tmp_path):
    kinds = ["vehicle,0,0", "Pedestrian,1,0", "Car,0,0", "vehicle,2,0", "vehicle,0,0.2", "other,0,0", "tram,0,0"]
    labels = read(tmp_path, ["1,1,{},9,0,0,5,5,{},{}".format(*kind.split(",")) for kind in kinds])
    assert labels.scorable.tolist() == [True] * 3 + [False] * 4
    assert labels.class_name[:3].tolist() == ["vehicle", "pedestrian", "vehicle"]


def test_a_rider_on_two_wheels_is_a_cyclist(tmp_path):
    labels = read(tmp_path, [f"1,1,{name},9,0,0,5,5,0,0" for name in ("Cyclist", "motorcyclist", "bicyclist")])
    assert (set(labels.class_name), labels.scorable.all()) == ({"cyclist"}, True)


def test_a_table_without_rows_is_refused(tmp_path):
    with pytest.raises(InputError, match="has no labels"):
        read(tmp_path, [",,,", ""])


def test_a_camera_is_written_only_where_labels_have_one(tmp_path):
    labels = read(tmp_path, ["1,1,vehicle,9,0,0,5,5,0,0"] * 2)
    assert labels.camera.tolist() == ["", ""]
    write_labels(tmp_path / "ring.csv", replace(labels, camera=np.array(["/front/image", "/rear/image"])))
    assert read_labels(tmp_path / "ring.csv")[1:].camera.tolist() == ["/rear/image"]


def test_the_settings_decide_which_classes_are_scored(tmp_path):
    rows = ["1,1,cyclist,9,0,0,5,5,0,0", "1,2,pedestrian,9,0,0,5,5,0,0"]
    assert read(tmp_path, rows, Settings(classes={"cyclist": ("bicycle",)})).scorable.tolist() == [True, False]


def test_an_ignored_region_keeps_its_empty_track_and_distance(tmp_path):
    labels = read(tmp_path, ["1317042272.345808896,,ignore,,1,2,3,4,0,0"])
    assert (labels.track.tolist(), np.isnan(labels.distance).all(), labels.scorable.any()) == ([-1], True, False)
    write_labels(tmp_path / "again.csv", labels)
    assert (tmp_path / "again.csv").read_text() == HEADER + "1317042272.345809,,ignore,,1.00,2.00,3.00,4.00,0,0\n"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,1,vehicle,,0,0,5,5,0,0", "distance has no value"),
        ("1,1,vehicle,9,100,100,20,20,0,0", "the box ends before it starts"),
        ("1,1,vehicel,9,0,0,5,5,0,0", "class is nearly"),
        ("1,1,vehicle,9,0,0,5,5,80,0", "occluded is 80"),
    ],
)
def test_a_wrong_label_names_its_row(tmp_path, row, message):
    with pytest.raises(InputError, match=f"row 3: {message}"):
        read(tmp_path, ["1,1,vehicle,9,0,0,5,5,0,0", row])


def test_real_labels_survive_writing(data, tmp_path):
    labels = read_labels(data / "bags" / "kitti_city.labels.csv")
    write_labels(tmp_path / "labels.csv", labels)
    again = read_labels(tmp_path / "labels.csv")
    assert again.scorable.sum() == labels.scorable.sum() > 100
    np.testing.assert_allclose(again.time, labels.time, rtol=0, atol=1e-6)
    np.testing.assert_array_equal(again.box, labels.box)
