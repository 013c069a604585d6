"""`pcd replay` on several inputs, with a real Dask scheduler and workers on loopback."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from distributed import Client
from support.browser import opened
from support.replays import approach, passing_cars, pcd, rows, summary
from support.ros import wait_for

from pcd_ros.errors import InputError
from pcd_ros.tools.replay.fleet import folders_for
from pcd_ros.tools.replay.folder import write_summary


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A client of a scheduler with two workers, which nothing restarts and which work in another folder."""
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    file = elsewhere / "scheduler.json"
    shared = ["--host", "127.0.0.1", "--scheduler-file", file, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", "--nthreads", "1", "--no-nanny"]
    commands = [
        [sys.executable, "-m", "dask", *words, *shared] for words in (["scheduler", "--port", "0"], worker, worker)
    ]
    processes = [subprocess.Popen(command, cwd=elsewhere, stderr=subprocess.DEVNULL) for command in commands]
    try:
        with Client(scheduler_file=str(file), timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            yield client
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_lost_worker_loses_no_drive_and_each_equals_its_result_alone(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inputs = [approach(Path("first")), approach(Path("second"), seed=1), passing_cars(Path("third.csv"))]
    workers = cluster.run(os.getpid)
    with ThreadPoolExecutor() as background:
        status = background.submit(pcd, "replay", *inputs, "--out", "fleet", "--scheduler", cluster.scheduler.address)
        busy = wait_for(lambda: [worker for worker, tasks in cluster.processing().items() if tasks], "a busy worker")
        os.kill(workers[busy[0]], signal.SIGKILL)
        assert status.result() == 0
    for each in inputs:
        assert pcd("replay", each, "--out", "alone") == 0
        for name in ("samples.csv", "envelope.csv"):
            assert Path("fleet", each, name).read_bytes() == Path("alone", name).read_bytes()


def test_a_bad_input_loses_no_other_and_a_rerun_does_only_what_is_left(tmp_path, capfd):
    inputs = [
        passing_cars(tmp_path / "<b>near.csv", reach=30),
        passing_cars(tmp_path / "far.csv"),
        tmp_path / "bad.csv",
    ]
    inputs[2].write_text("time,distance\n1,2")
    out = tmp_path / "fleet"
    (out / "far.csv").mkdir(parents=True)
    (out / "far.csv" / "report.html").write_text("mine")
    assert pcd("replay", *inputs, "--out", out) == 2
    printed = capfd.readouterr()
    assert "bad.csv" in printed.err and "warning: far.csv: " in printed.out
    assert summary(out)["classes"]["vehicle"]["objects"] == 60
    with opened(out / "report.html") as page:
        assert "<b>near.csv" in page.inner_text("#drives")
        assert "bad.csv is left out" in page.inner_text(".warning")

    passing_cars(inputs[2])
    passing_cars(inputs[1], cars=10)
    assert pcd("replay", *inputs, "--out", out) == 0
    assert [drive["reused"] for drive in summary(out)["drives"]] == [True, False, False]
    assert summary(out)["classes"]["vehicle"]["objects"] == 70


def test_drives_that_are_too_short_alone_give_a_range_from_their_pooled_profile(cluster, tmp_path):
    drives = [passing_cars(tmp_path / f"{day}.csv", cars=8, start=1e9 + 86_400 * day) for day in range(4)]
    out, profile = tmp_path / "fleet", tmp_path / "profile.yaml"
    assert (
        pcd("replay", *drives[:3], "--out", out, "--save-profile", profile, "--scheduler", cluster.scheduler.address)
        == 0
    )
    assert summary(out / "0.csv")["envelope"]["assured_range_by_class"]["vehicle"]["braking"]["peak"] == 0
    assert pcd("replay", drives[3], "--out", tmp_path / "next", "--profile", profile) == 0
    first = next(row for row in rows(tmp_path / "next" / "envelope.csv") if row["rule"] == "braking")
    assert first["status"] == "PRIOR"
    assert 30 < float(first["assured_range"]) <= 62


def test_inputs_of_one_name_get_folders_of_their_own():
    paths = [Path("/monday/drive"), Path("/tuesday/drive"), Path("/tuesday/other")]
    assert [folder.name for folder in folders_for(paths, Path("out"))] == ["monday_drive", "tuesday_drive", "other"]
    with pytest.raises(InputError, match="2 times"):
        folders_for([paths[0], paths[0]], Path("out"))


def test_pooling_a_fleets_folder_names_each_drive_without_evidence(tmp_path, capsys):
    fleet, table = tmp_path / "fleet", passing_cars(tmp_path / "cars.csv", cars=2)
    for name in ("whole", "bare"):
        assert pcd("replay", table, "--out", fleet / name) == 0
    (fleet / "bare" / "evidence.yaml").unlink()
    (fleet / "photos").mkdir()
    write_summary(fleet, {"format": 1, "samples": 0, "classes": {}, "drives": [{"name": "whole"}, {"name": "failed"}]})
    capsys.readouterr()
    assert pcd("profile", fleet) == 0
    assert [Path(line.split()[1]).name for line in capsys.readouterr().err.splitlines()] == ["bare", "failed"]
