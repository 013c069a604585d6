"""What release 0.2.0 (f6f0a28) stored opens whole in every command, and can be added to.

The files in second/ are that release's own output, and are never to be written again. Both are from `pcd replay` on
STREET: replay/ of 4 s with seed 1, and profile.yaml of 40 s with seed 2. The folder's report.html was left out, and
`input_path` in its summary was changed.
"""

import base64
import json
import re
import shutil
import zlib
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from rosbags.highlevel import AnyReader
from ruamel.yaml import YAML
from support.bags import holds_all_of, read, write_sqlite
from support.replays import contents, pcd, rows, summary

from pcd_ros.envelope.evidence.rows import DISTANCE, OBJECT, QUALITY
from pcd_ros.envelope.profile import load_profile
from pcd_ros.settings.file import flatten
from pcd_ros.simulation.drive import write_bag
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.tools.replay.finished import read_finished, settings_of

HERE = Path(__file__).parent / "second"
REPLAY, PROFILE, EVIDENCE = HERE / "replay", HERE / "profile.yaml", HERE / "replay" / "evidence.yaml"
STREET = {
    "duration": 4,
    "poles": False,
    "camera": {"rate": 5, "width": 320, "height": 180},
    "lidar": {"rate": 0},
    "radar": {"rate": 0},
    "detector": {},
    "traffic": {"parked": 150, "pedestrians": 120},
}


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    """A new drive of the same vehicle, replayed from the old profile."""
    folder = tmp_path_factory.mktemp("today")
    write_bag(Scenario.model_validate(STREET | {"seed": 3}), folder / "bag")
    (folder / "settings.yaml").write_text("inputs: {detections: /camera/detections, objects: /truth/objects}")
    shutil.copy(PROFILE, folder)
    grow = "--profile", folder / "profile.yaml", "--save-profile", folder / "profile.yaml"
    assert pcd("replay", folder / "bag", "--config", folder / "settings.yaml", "--out", folder / "out", *grow) == 0
    return folder


def as_stored(path):
    """The class, object, centimetres and steps of quality of every sample, by the layout that 0.2.0 documents."""
    (camera,) = YAML(typ="safe").load(path)["cameras"]
    found = set()
    for condition in camera["conditions"]:
        for name, stored in condition["classes"].items():
            data = zlib.decompress(base64.b64decode(stored["evidence"]))
            count = len(data) // 15
            columns = [
                np.frombuffer(data, kind, count, at * count) for kind, at in (("<u8", 0), ("<u2", 8), ("u1", 10))
            ]
            found |= {(name, *row) for row in zip(*(each.tolist() for each in columns), strict=True)}
    assert found
    return found


def as_loaded(path):
    (conditions,) = load_profile(path).cameras.values()
    return {
        (name, int(sample[OBJECT]), round(sample[DISTANCE] * 100), round(sample[QUALITY] * 200))
        for condition in conditions
        for name, stored in condition.classes.items()
        for sample in stored.evidence.T
    }


def assert_holds_all(profile, *parts):
    """Simulated drives all start at one stamp, so two cars first seen at one distance can pass for one object."""
    keys = Counter(key for part in parts for key in {sample[1] for sample in part})
    shared = {key for key, count in keys.items() if count > 1}
    assert len(shared) <= 2
    assert {sample[1] for sample in as_loaded(profile)} == keys.keys()
    assert {sample[1] for sample in as_loaded(profile) ^ set().union(*parts)} <= shared


def test_a_profile_keeps_every_sample_and_about_its_range(capsys):
    assert as_loaded(PROFILE) == as_stored(PROFILE)
    assert pcd("profile", PROFILE) == 0
    shown = capsys.readouterr().out
    assert re.findall(r"(\w+) +braking +(\d+)", shown) == [("vehicle", "71"), ("pedestrian", "41")]
    assert float(re.search(r"The planner gets ([\d.]+) m", shown)[1]) == pytest.approx(42.4, rel=0.1)


def test_a_profile_gives_a_new_drive_a_range_and_grows_by_its_objects(today):
    assert max(float(row["assured_range"]) for row in rows(today / "out" / "planner.csv")[:20]) > 10
    new = as_loaded(today / "out" / "evidence.yaml")
    assert len(new) > 50
    assert_holds_all(today / "profile.yaml", as_stored(PROFILE), new)


def test_a_folder_pools_with_a_profile_and_a_new_replay_and_counts_once(today, tmp_path):
    pooled = Path(shutil.copy(PROFILE, tmp_path))
    parts = as_stored(PROFILE), as_stored(EVIDENCE), as_loaded(today / "out" / "evidence.yaml")
    for _ in range(2):
        assert pcd("profile", pooled, REPLAY, today / "out", "--out", pooled) == 0
        assert_holds_all(pooled, *parts)


def test_a_folder_keeps_its_summary_its_settings_and_every_cell():
    stored, table = summary(REPLAY), rows(REPLAY / "samples.csv")
    read_back, samples = read_finished(REPLAY)
    assert stored.items() <= read_back.items()
    settings = dict(flatten(settings_of(stored).model_dump(mode="json")))
    assert dict(flatten(stored["provenance"]["settings"])).items() <= settings.items()
    corners = dict(zip(("x1", "y1", "x2", "y2"), samples.box.T, strict=True))
    columns = vars(samples) | {"class": samples.class_name} | corners
    for name in table[0]:
        assert columns[name].tolist() == [
            row[name] if name in ("class", "camera") else float(row[name]) for row in table
        ]


@pytest.mark.parametrize("form", ["as written", "as Humble records it, without definitions"])
def test_its_bag_keeps_every_field(tmp_path, form):
    packets, warnings = read(REPLAY / "envelope")
    if form != "as written":
        packets, _ = read(write_sqlite(tmp_path / "bag.db3", packets))
    with AnyReader([REPLAY / "envelope"]) as reader:
        written = [reader.deserialize(raw, connection.msgtype) for connection, _, raw in reader.messages()]
    assert written
    assert not warnings
    assert holds_all_of([packet.message for packet in packets], written)


def test_evaluate_and_a_replay_of_its_table_count_every_sample(tmp_path, capsys):
    stored = {name: each["samples"] for name, each in summary(REPLAY)["classes"].items()}
    assert pcd("evaluate", REPLAY, "--json") == 0
    assert {each["class"]: each["samples"] for each in json.loads(capsys.readouterr().out)} == stored
    assert pcd("replay", REPLAY / "samples.csv", "--out", tmp_path) == 0
    assert {name: each["samples"] for name, each in summary(tmp_path)["classes"].items()} == stored


def test_compare_pairs_it_with_its_own_table(capsys):
    assert pcd("compare", REPLAY, REPLAY / "samples.csv", "--json") == 0
    vehicle = json.loads(capsys.readouterr().out)["classes"]["vehicle"]
    assert (vehicle["objects"], vehicle["apcd"]["change"]) == (15, 0)


def test_export_finds_its_misses(today, tmp_path):
    """The new drive stands in for the old bag, since its images have the same stamps."""
    assert pcd("export", REPLAY, "--bag", today / "bag", "--out", tmp_path) == 0
    exported = json.loads((tmp_path / "annotations.json").read_text())
    stamps = {float(row["time"]) for row in rows(REPLAY / "samples.csv") if float(row["quality"]) <= 0.5}
    assert exported["images"]
    assert {round(image["time"], 3) for image in exported["images"]} <= stamps


def test_a_new_replay_into_it_takes_its_files_for_a_replays(tmp_path):
    out = shutil.copytree(REPLAY, tmp_path / "out")
    assert pcd("replay", REPLAY / "samples.csv", "--out", out) == 0
    assert not summary(out)["warnings"]
    assert not [path for path in contents(out) if "-1" in path.name]
