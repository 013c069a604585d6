"""Each way to install, from the committed tree into a new environment, used from outside the checkout."""

import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from pcd_ros.msg import QualityReport, SafetyEnvelope
from support.replays import approach, rows
from support.ros import Domain, wait_for

from pcd_ros.environment import PROFILE

pytestmark = pytest.mark.packaging

ROOT = Path(__file__).parents[2]
LEAKS = ("_ROS_WHEELS_BOOTSTRAP_COMPLETE", "LD_LIBRARY_PATH", "PYTHONPATH", "AMENT_PREFIX_PATH", PROFILE)
PYTHON = os.environ.get("PCD_TEST_PYTHON", sys.executable)
ALSO_INSTALL = os.environ.get("PCD_TEST_ALSO_INSTALL", "").split()  # such as numpy<2
OLD_COVERAGE = "coverage==7.4.4"  # comes with colcon on Ubuntu 24.04, and Numba cannot be imported beside it
DISTRO = os.environ.get("PCD_TEST_DISTRO", "kilted")  # for colcon; jazzy has wheels too


@pytest.fixture
def shell(tmp_path):
    """Runs a command line in a new virtual environment, beside a clone."""

    def run(line):
        environment = {name: value for name, value in os.environ.items() if name not in LEAKS}
        subprocess.run(["bash", "-ec", line], cwd=tmp_path, env=environment, check=True)

    run(f"{PYTHON} -m venv venv; git clone -q {ROOT} workspace/src/pcd_ros")
    return lambda line: run(f"source venv/bin/activate; {line}")


def pip(what):
    return " ".join(["pip install -q", what, *(f"'{each}'" for each in ALSO_INSTALL)])


def assert_works(shell, folder, prefix, setup=":"):
    shell(f"{setup}; pcd replay {approach(folder / 'drive')} --out out")
    assert rows(folder / "out" / "samples.csv")
    for name in ("launch/vehicle.launch.py", "config/fastdds.xml", "config/pcd.rviz"):
        assert (prefix / "share" / "pcd_ros" / name).is_file()
    node = f"{prefix}/lib/pcd_ros/envelope_node --ros-args -p autostart:=true"
    with Domain(folder) as domain:
        domain.listen("/pcd/envelope", SafetyEnvelope)
        process = domain.start("bash", "-c", f"unset {' '.join(LEAKS)}; source venv/bin/activate; {setup}; exec {node}")
        assert domain.next("/pcd/envelope")[1].assured_range == 0
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0


def test_a_wheel(shell, tmp_path):
    shell("pip wheel -q --no-deps -w dist workspace/src/pcd_ros; rm -rf workspace; " + pip('"$(echo dist/*.whl)[cpu]"'))
    assert_works(shell, tmp_path, tmp_path / "venv")


def test_a_git_url(shell, tmp_path):
    shell(pip(f"'pcd-ros[cpu] @ git+file://localhost{ROOT}'"))
    assert_works(shell, tmp_path, tmp_path / "venv")


def test_colcon_over_the_ros_wheels(shell, tmp_path):
    """The wheels stand in for a ROS installation, and compat/ for the message packages that have no wheel."""
    tomllib = pytest.importorskip("tomllib")
    ros = tomllib.loads((ROOT / "pyproject.toml").read_text())["build-system"]["requires"]
    ros += [f"ros-kilted-{name}" for name in ("diagnostic-msgs", "nav-msgs", "std-srvs", "visualization-msgs")]
    if DISTRO != "kilted":
        ros = [each.partition("==")[0].replace("kilted", DISTRO) for each in ros if "ros-core" not in each]
        ros += [f"ros-{DISTRO}-ament-cmake-{name}" for name in ("ros", "gmock", "gtest", "pytest")]
        ros += [f"ros-{DISTRO}-python-cmake-module"]
    colcon = [f"colcon-{name}" for name in ("ros", "bash", "recursive-crawl", "package-selection")]
    colcon += [OLD_COVERAGE]
    source = tmp_path / "workspace" / "src" / "pcd_ros"
    shell(pip(" ".join([f"-r {source}/requirements.txt onnxruntime", *(f"'{each}'" for each in ros + colcon)])))
    shell(
        "export AMENT_PREFIX_PATH=$VIRTUAL_ENV CMAKE_PREFIX_PATH=$VIRTUAL_ENV; cd workspace; "
        f"colcon build --base-paths src {source}/compat/*_msgs --cmake-args -G Ninja -DBUILD_TESTING=OFF "
        f"-DPython3_EXECUTABLE=$VIRTUAL_ENV/bin/python -DCMAKE_PROJECT_INCLUDE={source}/cmake/ros_wheels.cmake"
    )
    shell("rm -rf workspace/src")
    setup = f"export ROS_DISTRO={DISTRO}; source workspace/install/setup.bash"
    assert_works(shell, tmp_path, tmp_path / "workspace" / "install" / "pcd_ros", setup)
    assert_serves(tmp_path)


def assert_serves(folder):
    """The systemd unit's own command and environment, for a user who has no home."""
    unit = (folder / "workspace" / "install" / "pcd_ros" / "share" / "pcd_ros" / "config" / "pcd.service").read_text()
    unit = re.sub("%([SCt])", rf"{folder}/\1", unit).replace("$$", "$")
    lines = [line.partition("=") for line in unit.splitlines()]
    given = [word for key, _, value in lines if key == "Environment" for word in value.split()]
    (command,) = (shlex.split(value) for key, _, value in lines if key == "ExecStart")
    (folder / "settings.yaml").write_text("inputs: {detections: /boxes}")
    ours = [f"PCD_VENV={folder}/venv", f"PCD_SETUP={folder}/workspace/install/setup.bash", "PCD_SETTINGS=settings.yaml"]
    ours += ["PATH=/usr/bin:/bin", "HOME=/dev/null", f"ROS_DISTRO={DISTRO}", "ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST"]
    with Domain(folder) as domain:
        domain.listen("/pcd/samples", QualityReport)
        service = domain.start("env", "-i", *given, *ours, f"ROS_DOMAIN_ID={domain.id}", *command)
        wait_for(lambda: domain.received["/pcd/samples"], "the quality node, which compiles its tracker", 600)
        service.terminate()
        assert service.wait(60) == 0
    assert list(folder.glob("S/pcd/pcd_ros/pcd/memory-*.json")) and list(folder.glob("C/pcd/numba/*/*.nbi"))
