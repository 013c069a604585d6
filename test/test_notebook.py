import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.replays import passing_cars, summary

from pcd_ros import notebook
from pcd_ros.recordings.tables import read_samples, write_samples
from pcd_ros.tools.replay.ghost_table import Ghosts
from pcd_ros.tools.report.route import Route

RELEASED = Path(__file__).parent / "released"


def test_a_replay_gives_its_tables_and_leaves_no_file(tmp_path, monkeypatch):
    cars = read_samples(passing_cars(tmp_path / "cars.csv", cars=3))
    write_samples(tmp_path / "cars.csv", replace(cars, camera=np.full(len(cars), '=1,"2"')))
    monkeypatch.chdir(tmp_path)
    results = notebook.replay("cars.csv", settings={"envelope.confirm_hits": 1})
    assert results.tables["encounters"]["confirmed_at"].to_pylist() == [60, 60, 60]
    assert set(results.tables["samples"]["camera"].to_pylist()) == {'=1,"2"'}
    assert results.summary["samples"] == len(cars) and "<h1>" in results.report
    assert [path.name for path in tmp_path.iterdir()] == ["cars.csv"]


@pytest.mark.parametrize(
    ("given", "cause"), [({"settings": {"envelope.hits": 1}}, "envelope.hits"), ({"start": 5, "end": 2}, "order")]
)
def test_bad_input_is_named(tmp_path, given, cause):
    with pytest.raises(notebook.InputError, match=cause):
        notebook.replay(passing_cars(tmp_path / "cars.csv", cars=1), **given)


@pytest.mark.parametrize("folder", [RELEASED / "replay", RELEASED / "second" / "replay"])
def test_the_folder_of_an_earlier_release_opens(folder):
    assert len(notebook.read(folder).tables["samples"]) == summary(folder)["samples"]


def test_a_file_that_only_has_the_name_of_an_output_is_kept(tmp_path):
    table, out = passing_cars(tmp_path / "cars.csv", cars=1), tmp_path / "out"
    notebook.replay(table, out)
    (out / "route.csv").write_text("mine")
    assert "route" not in notebook.read(out).tables
    notebook.replay(table, out)
    assert (out / "route-1.csv").read_text() == "mine"


def test_every_column_that_a_replay_writes_is_read(tmp_path):
    results = notebook.replay(passing_cars(tmp_path / "cars.csv", cars=1), tmp_path / "out")
    Ghosts.of([], []).write(tmp_path / "out" / "ghosts.csv")
    Route("map", np.zeros(1), np.zeros(1, complex), np.zeros(1), np.zeros(1)).write(tmp_path / "out" / "route.csv")
    written = summary(tmp_path / "out")
    written["files"] += ["ghosts.csv", "route.csv"]
    (tmp_path / "out" / "summary.json").write_text(json.dumps(written))
    tables = notebook.read(tmp_path / "out").tables
    assert tables.keys() == results.tables.keys() | {"ghosts", "route"}
    for name, table in tables.items():
        assert table.column_names == (tmp_path / "out" / f"{name}.csv").read_text().splitlines()[0].split(",")


def test_a_table_that_a_spreadsheet_has_saved_again_is_the_same(tmp_path):
    before = notebook.replay(passing_cars(tmp_path / "cars.csv", cars=3), tmp_path / "out").tables["encounters"]
    path = tmp_path / "out" / "encounters.csv"
    titles, *rows = path.read_text().replace(",", ";").replace(".", ",").splitlines()
    lines = [titles.replace("_", " ").title() + ";Checked", *(f"{row};yes" for row in rows), ";;;"]
    path.write_text("\r\n".join(lines), encoding="utf-8-sig")
    assert notebook.read(tmp_path / "out").tables["encounters"].equals(before) and len(before) == 3
