import csv
import os
import subprocess
import sys
from dataclasses import fields, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcd_ros.errors import InputError
from pcd_ros.recordings import table_file
from pcd_ros.recordings.tables import plain_text, read_samples, spreadsheet_text, write_samples, write_table
from pcd_ros.samples import NO_SAMPLES, Samples

HEADER = "time,track,class,distance,iou,confidence\n"
ROWS = "1317042272.345,4,vehicle,12.5,0.9,0.5\n1317042272.445,7,pedestrian,40.25,0,0\n"
CLEAN = HEADER + ROWS
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def read(tmp_path, text, **options):
    (tmp_path / "table.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_samples(tmp_path / "table.csv", **options)


def columns(samples):
    return {field.name: repr(getattr(samples, field.name).tolist()) for field in fields(samples)}


def test_a_clean_table_keeps_its_times_and_multiplies_iou_by_confidence(tmp_path):
    samples = read(tmp_path, CLEAN)
    assert samples.time.tolist() == samples.scored_at.tolist() == [1317042272.345, 1317042272.445]
    assert samples.track.tolist() == [4, 7]
    assert samples.class_name.tolist() == ["vehicle", "pedestrian"]
    assert samples.quality.tolist() == [0.45, 0]


def test_without_track_and_class_it_is_one_vehicle(tmp_path):
    samples = read(tmp_path, "distance,quality\n5,0.9\n6,0.8\n")
    assert (set(samples.track), set(samples.class_name), samples.quality.tolist()) == ({0}, {"vehicle"}, [0.9, 0.8])


SAVED = {
    "semicolons and decimal commas": GERMAN,
    "quoted decimal commas": "".join('"' + line.replace(";", '","') + '"\n' for line in GERMAN.splitlines()),
    "tabs": CLEAN.replace(",", "\t"),
    "byte order mark": "\ufeff" + CLEAN,
    "capitals": CLEAN.upper(),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "blank rows": HEADER + "\n  \n" + ROWS + ",,,,,\n\n",
    "title": "Quality, by distance; run 5\n\n" + CLEAN,
    "title of two lines": '"Run 5\nin rain",,\n' + CLEAN,
    "separator line": "sep=;\n" + GERMAN,
    "spaces": CLEAN.replace(",", " , "),
    "units": "Time (s),Track ID,Class,Distance [m],IoU,Confidence\n" + ROWS,
    "numpy header": "# " + CLEAN,
    "index column": "," + HEADER + "".join(f"{n},{row}\n" for n, row in enumerate(ROWS.splitlines())),
    "separator after each row": HEADER + ROWS.replace("\n", ",\n"),
    "remarks": HEADER.replace("\n", ",remark\n") + ROWS.replace("\n", ',"wet, dark\nroad"\n', 1),
    "text in quotes": CLEAN.replace("vehicle", '"vehicle"').replace("time", '"time"'),
    "quotes after a space": CLEAN.replace("vehicle", ' "vehicle"'),
    "a box's size": HEADER.replace("\n", ",width,height\n") + ROWS.replace("\n", ",60,45\n"),
    "short rows": HEADER.replace("\n", ",remark\n") + ROWS,
    "typeset numbers": CLEAN.replace("12.5", "\xa0+\uff112.5"),
    "tracks as floats": CLEAN.replace(",4,", ",4.0,").replace(",7,", ",7e0,"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_as_people_save_it_gives_the_same_samples(tmp_path, form):
    assert columns(read(tmp_path, SAVED[form])) == columns(read(tmp_path, CLEAN))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\ndistance,quality\n5,0.9\n\n6,1.2\n", "row 6: quality is 1.2, outside 0 to 1"),
        ("distance,quality\n-5,0.9\n", "row 2: distance is -5, outside"),
        ("distance,quality\n5,\n", "row 2: quality has no value"),
        ("distance,quality\n5,nan\n", "row 2: quality has no value"),
        ("distance,quality\ninf,1\n", "row 2: distance is inf"),
        ("distance,quality\n5,0.9\nTotal,0.9\n", "row 3: distance is 'Total', not a number"),
        ("distance,quality\n5,5,0,9\n", "row 2: 4 cells under 2 column titles"),
        ('distance,quality\n"1,234",1\n', "row 2: '1,234' could be decimals or thousands"),
        ("distance;quality\n1.234;0,5\n", "one decimal mark"),
        ('distance,quality,remark\n5,1,"wet\n90,0,dry\n', "row 2: a quote is never closed"),
        ('distance,quality,remark\n5,1,dry\n90,0,"wet', "row 3: a quote is never closed"),
        ("distance,quality,bearing\n5,1,90\n", "row 2: .*bearings are in radians"),
        ("distance,quality,evidence\n5,1,TRUE\n5,1,maybe\n", "row 3: evidence is neither"),
        ("distance,iou\n5,1\n", "no column quality .*give quality, or both iou and confidence"),
        ("range,quality\n5,1\n", "no column distance .row 1 has 'range', 'quality'"),
        ("distance,Distance,quality\n5,5,1\n", "more than one column is distance"),
        ("time,distance,quality\n1317042272345,5,1\n", "row 2: .*times are in seconds"),
        ("time,scored_at,distance,quality\n5,4,5,1\n", "row 2: scored_at is 4, before"),
        ("class,distance,quality\nvehicle,5,1\n,5,1\n", "row 3: class has no value"),
        (f"class,distance,quality\n{'x' * 101},5,1\n", "row 2: class is longer"),
        ("5,0.9\n6,0.8\n", "no header"),
        ("", "is empty"),
        ("distance,quality" + "," * 1000, "more than 1,000 columns"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_refusal_names_the_cause_and_the_row(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_a_replay_needs_times(tmp_path):
    with pytest.raises(InputError, match="no column time"):
        read(tmp_path, "distance,quality\n5,1\n", need_time=True)


def test_too_many_rows_are_refused_before_any_is_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr(table_file, "MAX_ROWS", 100)
    with pytest.raises(InputError, match="more than 100 rows"):
        read(tmp_path, "distance,quality\n" + "not,numbers\n" * 200)


def test_spellings_of_one_track_are_one_object_and_large_ids_stay_apart(tmp_path):
    ids = ["car A", "CAR A", "1", "1.0", "car B", "9007199254740992", "9007199254740993"]
    track = read(tmp_path, "track,distance,quality\n" + "".join(f"{each},5,1\n" for each in ids)).track.tolist()
    assert [track.index(each) for each in track] == [0, 0, 2, 2, 4, 5, 6]


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "007", "'quoted", "a;=1", "a\r=1", 'a",=1'])
def test_a_name_never_starts_a_formula_or_a_number_whatever_the_separator(tmp_path, name):
    write_samples(tmp_path / "out.csv", Samples.of([5.0], 1.0, class_name=name))
    with (tmp_path / "out.csv").open(newline="") as file:
        assert list(csv.reader(file))[1][3][0] in "'a"
        file.seek(0)
        assert not any(cell.startswith("=") for row in csv.reader(file, delimiter=";") for cell in row)
    assert read_samples(tmp_path / "out.csv").class_name.tolist() == [name]


def test_a_semicolon_in_a_sentence_gets_an_apostrophe_only_before_a_sign():
    sentence = "no camera; set inputs.image; 3 topics fit; /front is one"
    assert spreadsheet_text(sentence) == sentence
    assert [spreadsheet_text(text) for text in ("a; =1", "a;  -1", 'a; "=1')] == ["a;' =1", "a;'  -1", "a;' \"=1"]


@given(st.text("=+-@';\t\n a1é").map(str.rstrip))
def test_spreadsheet_text_can_be_undone(text):
    assert plain_text(spreadsheet_text(text)) == text


share = st.floats(0, 1)
row = st.tuples(
    st.floats(0, 2e9), st.integers(-1, 2**62), st.sampled_from(["vehicle", "Traffic Cone", "=x, y"]), share, share
)


@given(st.lists(row, min_size=1, max_size=5))
def test_samples_survive_writing_and_reading(tmp_path_factory, rows):
    time, track, names, iou, confidence = map(np.array, zip(*rows, strict=True))
    samples = Samples.of(300 * iou, iou, confidence, time=time, scored_at=time + 1, track=track, class_name=names)
    path = tmp_path_factory.getbasetemp() / "round_trip.csv"
    write_samples(path, replace(samples, box=samples.box + 7.25))
    back = read_samples(path, need_time=True)
    assert (back.track.tolist(), back.class_name.tolist()) == (track.tolist(), names.tolist())
    assert (back.box == 7.25).all()
    for name, tolerance in {"time": 1e-6, "scored_at": 1e-6, "distance": 1e-3, "quality": 1e-6}.items():
        np.testing.assert_allclose(getattr(back, name), getattr(samples, name), rtol=0, atol=tolerance)


def test_camera_bearing_height_and_evidence_survive_and_an_unknown_bearing_is_an_empty_cell(tmp_path):
    samples = Samples.of([5, 6], 1, camera=["/rear/image", ""], bearing=[-3.1, np.nan], height=1.5, evidence=[0, 1])
    write_samples(tmp_path / "out.csv", samples)
    assert (tmp_path / "out.csv").read_text().splitlines()[2].split(",")[-3] == ""
    assert columns(read_samples(tmp_path / "out.csv")) == columns(samples)


def test_columns_that_a_table_lacks_take_their_defaults(tmp_path):
    assert columns(read(tmp_path, "distance,quality\n5,0.5\n")) == columns(Samples.of([5], 0.5))


def test_a_long_table_with_late_gaps_and_names_survives(tmp_path):
    rows = np.arange(30_000)
    names, bearing = np.where(rows < 29_000, "vehicle", "Tram"), np.where(rows % 9_999 == 7, np.nan, 0.5)
    samples = Samples.of(rows % 200, 1, track=rows, class_name=names, bearing=bearing)
    write_samples(tmp_path / "out.csv", samples)
    assert columns(read_samples(tmp_path / "out.csv")) == columns(samples)


def test_every_kind_of_column_is_written(tmp_path):
    values = {"a, b": [1.25, np.nan], "far": [np.inf, 1.0], "whole": [-3, 4], "flag": [True, False], "text": ["", "é"]}
    write_table(tmp_path / "out.csv", {name: (np.array(each), 3) for name, each in values.items()})
    assert (tmp_path / "out.csv").read_text() == '"a, b",far,whole,flag,text\n1.250,inf,-3,True,\n,1,4,False,é\n'


def test_no_samples_make_a_table_that_reads_as_none(tmp_path):
    write_samples(tmp_path / "out.csv", NO_SAMPLES)
    assert (
        (tmp_path / "out.csv").read_text()
        == "time,scored_at,track,class,distance,iou,confidence,quality,x1,y1,x2,y2,camera,bearing,height,evidence\n"
    )
    assert len(read_samples(tmp_path / "out.csv")) == 0


@given(st.text('0159.,;"\n\r -e\0n', max_size=40))
def test_any_text_under_a_header_gives_valid_samples_or_a_refusal(tmp_path_factory, body):
    try:
        samples = read(tmp_path_factory.getbasetemp(), "distance,quality,track\n" + body)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert ((samples.quality >= 0) & (samples.quality <= 1) & np.isfinite(samples.distance)).all()


READ_AND_END = """
import gc, os, sys
from pcd_ros.recordings.table_file import read_table
gc.freeze()
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
endings = set()
for _ in range(40):
    if not (child := os.fork()):
        sys.exit(len(read_table(sys.argv[1], ["distance"], [])) != 2)
    endings.add(os.waitpid(child, 0)[1])
print(*endings)
"""


def test_a_process_that_ends_right_after_reading_is_not_aborted(tmp_path):
    """On one core and many times, since it takes a reader's thread that has to wait for a core."""
    (tmp_path / "table.csv").write_text(CLEAN)
    command = [sys.executable, "-c", READ_AND_END, tmp_path / "table.csv"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.split() == ["0"]


def test_the_name_of_a_table_need_not_be_utf8(tmp_path):
    (path := tmp_path / os.fsdecode(b"caf\xe9.csv")).write_text(CLEAN)
    assert len(read_samples(path)) == 2
