import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from support.envelope import traffic

from pcd_ros.cli.main import main
from pcd_ros.envelope.profile import load_profile, profile_of, save_profile
from pcd_ros.settings import Settings


@pytest.fixture
def drives(tmp_path):
    """The profiles of four days. On the last, six trucks were never found."""
    for day in range(4):
        cars = traffic(day + 1, 40, start=1.7e9 + 86400 * day)
        tall = (cars.track % 8 == 1) & (day == 3)
        cars = replace(cars, height=np.where(tall, 3.0, 1.5), quality=np.where(tall, 0, cars.quality))
        save_profile(profile_of(cars, Settings()), tmp_path / f"{day}.yaml")
    return [str(tmp_path / f"{day}.yaml") for day in range(4)]


def said(capsys, *arguments):
    assert main(["profile", *map(str, arguments)]) == 0
    return capsys.readouterr().out


def braking_range(text):
    return float(re.search(r"vehicle +braking +\S+ +\S+ +(\S+)", text)[1])


@pytest.mark.parametrize("what", ["objects", "drive"])
def test_it_lists_the_objects_behind_a_failure_and_leaves_them_out_for_good(drives, tmp_path, capsys, what):
    before, out = said(capsys, *drives), tmp_path / "fleet.yaml"
    listed = re.findall(r"^([0-9a-f]{12}) +([0-9a-f]{6}) .*2023-11-17 \d\d:\d\d:\d\d UTC.* 3\.0 +0%$", before, re.M)
    assert braking_range(before) == 0 and "objects over 2 m tall" in before and len(listed) >= 5
    names = [name for name, _ in listed] if what == "objects" else [listed[0][1]]
    said(capsys, *drives, "--out", out, *(f"--leave-out={name}" for name in names))
    after = said(capsys, out, drives[3])
    assert braking_range(after) > 40 and all(name in after.partition("Left out: ")[2] for name in names)


def test_an_unknown_name_is_refused_and_nothing_is_saved(drives, tmp_path, capsys):
    assert main(["profile", drives[0], "--leave-out", "tuesday", "--out", str(tmp_path / "out.yaml")]) == 2
    assert "no drive or object 'tuesday'" in capsys.readouterr().err and not (tmp_path / "out.yaml").exists()


def test_a_profile_whose_drives_would_be_lost_is_kept(drives, tmp_path, capsys):
    out = tmp_path / "fleet.yaml"
    said(capsys, *drives[:2], "--out", out)
    said(capsys, *drives[:3], "--out", out)
    assert not list(tmp_path.glob("*.replaced*"))
    pooled = out.read_bytes()
    assert main(["profile", drives[3], "--out", str(out)]) == 0
    assert "fleet.yaml.replaced-1" in capsys.readouterr().err
    assert (tmp_path / "fleet.yaml.replaced-1").read_bytes() == pooled


def test_drives_that_are_added_at_once_all_arrive(drives):
    command = [sys.executable, "-m", "pcd_ros", "profile", drives[0]]
    adding = [subprocess.Popen([*command, each, "--out", drives[0]], stdout=subprocess.DEVNULL) for each in drives[1:]]
    assert [each.wait() for each in adding] == [0] * 3
    assert len(load_profile(drives[0]).drives) == 4
