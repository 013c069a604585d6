import csv
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from support.labelled_images import numbers, pcd, refusal

from pcd_ros.envelope.evidence.fit import fit
from pcd_ros.envelope.profile import load_profile
from pcd_ros.metric import evaluate
from pcd_ros.recordings.tables import read_samples, write_samples
from pcd_ros.samples import Samples
from pcd_ros.settings import DEFAULT_RULES


def table(path, reach=50.0, classes=("vehicle",)):
    """40 objects that are all seen from 5 to 100 m, and found up to `reach`."""
    distance, track = np.tile(np.linspace(5, 100, 20), 40), np.repeat(np.arange(40), 20)
    names = np.array(classes)[track % len(classes)]
    path.parent.mkdir(parents=True, exist_ok=True)
    write_samples(path, Samples.of(distance, 0.95 * (distance <= reach), track=track, class_name=names))
    return path


@pytest.mark.parametrize("estimator", ["calibrated", "published"])
def test_json_of_one_table_is_one_object_with_the_metrics_numbers(capsys, tmp_path, estimator):
    samples = read_samples(table(tmp_path / "a.csv"))
    expected = evaluate(samples.distance, samples.quality, samples.track, estimator)
    printed = numbers(capsys, tmp_path / "a.csv", "--estimator", estimator)
    assert (printed["apcd"], printed["samples"], printed["objects"]) == (expected.apcd, 800, 40)
    assert (printed["surface"], printed["change_points"]) == (expected.surface.tolist(), expected.change_points)


def test_the_published_estimator_gives_the_authors_numbers(capsys, data):
    expected = json.loads((data / "published" / "expected.json").read_text())["rain_day"]
    printed = numbers(capsys, data / "published" / "rain_day.csv", "--estimator", "published")
    assert printed["change_points"] == pytest.approx(expected["change_points"])
    theirs = np.array(expected["surface"], float)
    np.testing.assert_allclose(np.array(printed["surface"])[~np.isnan(theirs)], theirs[~np.isnan(theirs)])


def test_tables_in_folders_are_compared_as_models_by_conditions_by_classes(capsys, tmp_path):
    reach = {("big", "dry"): 80, ("small", "dry"): 60, ("big", "wet"): 40, ("small", "wet"): 20}
    paths = [table(tmp_path / m / f"{c}.csv", far, ("pedestrian", "vehicle")) for (m, c), far in reach.items()]
    printed = numbers(capsys, *paths)
    assert [each["class"] for each in printed] == ["vehicle"] * 4 + ["pedestrian"] * 4
    for each in printed:
        assert each["apcd"] == pytest.approx(reach[each["model"], each["condition"]], abs=5)


def test_replay_folders_are_named_after_themselves(capsys, tmp_path):
    folders = [table(tmp_path / name / "samples.csv").parent for name in ("monday", "tuesday")]
    assert [each["condition"] for each in numbers(capsys, *folders)] == ["monday", "tuesday"]


def test_the_terminal_marks_a_range_that_the_data_cut_short(capsys, tmp_path):
    _, output, _ = pcd(capsys, "evaluate", table(tmp_path / "a.csv", reach=100, classes=["\x1b[2Jcone"]))
    assert ">100.0" in output
    assert "still holds at the farthest sample" in output
    assert "\x1b" not in output


@pytest.mark.parametrize("rows", ["5,0.9", "5,0\n9,0\n20,0", "7,0.1\n7,0.9"])
@pytest.mark.parametrize("estimator", ["calibrated", "published"])
def test_hardly_any_samples_give_finite_numbers_and_a_page(capsys, tmp_path, rows, estimator):
    (tmp_path / "a.csv").write_text(f"distance,quality\n{rows}\n")
    assert 0 <= numbers(capsys, tmp_path / "a.csv", "--estimator", estimator, "--out", tmp_path / "out")["apcd"] <= 7
    assert "nan" not in (tmp_path / "out" / "report.html").read_text().lower().split()


def test_the_output_folder_is_reproducible_and_survives_a_failed_run(capsys, tmp_path):
    def written():
        return {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}

    command = "evaluate", table(tmp_path / "=cmd.csv"), "--out", tmp_path / "out"
    assert pcd(capsys, *command)[0] == 0
    first = written()
    assert pcd(capsys, *command)[0] == 0
    assert "No such file" in refusal(capsys, "evaluate", tmp_path / "missing.csv", *command[1:])
    assert written() == first
    (row,) = csv.DictReader(first["evaluation.csv"].decode().splitlines())
    assert row["condition"] == "'=cmd"
    assert float(row["apcd_calibrated"]) == pytest.approx(json.loads(first["evaluation.json"])["apcd"], abs=1e-3)


def test_a_replays_page_is_not_replaced(capsys, tmp_path):
    table(tmp_path / "samples.csv")
    (tmp_path / "report.html").write_text("the replay's")
    assert "is not from `pcd evaluate`" in refusal(capsys, "evaluate", tmp_path, "--out", tmp_path)
    assert (tmp_path / "report.html").read_text() == "the replay's"


def test_a_saved_profile_holds_the_measured_range(capsys, tmp_path):
    assert pcd(capsys, "evaluate", table(tmp_path / "a.csv"), "--save-profile", tmp_path / "profile.yaml")[0] == 0
    ((condition,),) = load_profile(tmp_path / "profile.yaml").cameras.values()
    assert 40 <= fit(condition.classes["vehicle"].evidence, [DEFAULT_RULES["braking"]]).result(0).assured_range <= 55
    assert "one input" in refusal(capsys, "evaluate", *[tmp_path / "a.csv"] * 2, "--save-profile", tmp_path / "b.yaml")


def test_inputs_that_are_no_samples_are_refused_by_name(capsys, tmp_path):
    (tmp_path / "empty.csv").write_text("distance,quality\n")
    assert "has no samples" in refusal(capsys, "evaluate", tmp_path / "empty.csv")
    assert "has no samples.csv" in refusal(capsys, "evaluate", tmp_path)
    assert "drive.mcap" in refusal(capsys, "evaluate", tmp_path / "drive.mcap")
    assert "for labelled images" in refusal(capsys, "evaluate", table(tmp_path / "a.csv"), "--model", "x.onnx")
    many = table(tmp_path / "many.csv")
    write_samples(many, Samples.of(np.arange(200.0), 1.0, class_name=np.arange(200).astype(str)))
    assert "more than 100 classes" in refusal(capsys, "evaluate", many)


def test_a_table_loads_neither_bags_nor_the_detector(tmp_path):
    code = "import sys; from pcd_ros.cli.main import main; main(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", code, "evaluate", table(tmp_path / "a.csv")], capture_output=True)
    loaded = set(done.stderr.decode().split())
    assert "pcd_ros.metric" in loaded
    assert not loaded & {"onnxruntime", "cv2", "rosbags", "scipy.stats"}


def test_a_table_of_hits_alone_assures_nothing_and_says_so(capsys, tmp_path):
    samples = read_samples(table(tmp_path / "a.csv"))
    write_samples(tmp_path / "hits.csv", samples[samples.quality > 0])
    status, output, errors = pcd(capsys, "evaluate", tmp_path / "hits.csv", "--json")
    assert (status, {rule["assured_range"] for rule in json.loads(output)["rules"].values()}) == (0, {0})
    assert "no misses" in errors
    assert numbers(capsys, tmp_path / "a.csv")["rules"]["braking"]["assured_range"] > 40


def test_two_cars_whose_ids_keep_changing_are_two_objects(capsys, tmp_path):
    time = np.arange(600) / 10
    cars = [
        Samples.of(
            np.full(600, metres), 0.85 * (time > 0), time=time, track=left + time // 2, box=[left, 9, left + 20, 25]
        )
        for metres, left in ((40.0, 200), (70.0, 300))
    ]
    write_samples(tmp_path / "a.csv", Samples.join(cars))
    printed = numbers(capsys, tmp_path / "a.csv")
    assert (printed["objects"], printed["rules"]["braking"]["assured_range"]) == (2, 0)


def test_rows_that_are_no_evidence_give_no_range_and_a_person_gets_the_pedestrians_rules(capsys, tmp_path):
    samples = read_samples(table(tmp_path / "a.csv", classes=["person"]))
    seen_only = replace(samples, track=samples.track + 50, quality=np.full(800, 0.4), evidence=np.zeros(800, bool))
    write_samples(tmp_path / "a.csv", Samples.join([replace(samples, quality=0.4 * (samples.quality > 0)), seen_only]))
    printed = numbers(capsys, tmp_path / "a.csv")
    assert (printed["samples"], printed["objects"]) == (1600, 40)
    assert printed["rules"]["nominal"]["pcd"] == pytest.approx(50, abs=3)
