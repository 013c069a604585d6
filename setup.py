"""The pip build, for machines without ROS. colcon reads package.xml and CMakeLists.txt instead."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent
ROS_WHEELS = [
    "ros-kilted-rclpy[fastrtps]==9.1.2",
    *(f"ros-kilted-{name}==5.5.1" for name in ("diagnostic-msgs", "nav-msgs", "std-srvs", "visualization-msgs")),
]
EXTRAS = {
    "cpu": ["onnxruntime>=1.20"],
    "gpu": ["onnxruntime-gpu[cuda,cudnn]>=1.21"],
    "video": ["av>=12"],
    "export": ["torch", "transformers>=5"],
    "test": ["av", "hypothesis", "mypy", "playwright", "pytest", "ruff", "types-tqdm"],
}


def cmake_install(package: Path, build: Path, prefix: Path) -> None:
    """Build one ament package against the ROS wheels of the build environment."""
    ros = Path(find_spec("rosidl_adapter").origin).parents[4]  # pip's overlay, which is not sys.prefix
    environment = os.environ | {"AMENT_PREFIX_PATH": str(ros), "CMAKE_PREFIX_PATH": str(ros)}
    options = {
        "BUILD_TESTING": "OFF",
        "CMAKE_BUILD_TYPE": "MinSizeRel",
        "CMAKE_INSTALL_MESSAGE": "NEVER",
        "CMAKE_INSTALL_PREFIX": prefix,
        "CMAKE_PROJECT_INCLUDE": ROOT / "cmake" / "ros_wheels.cmake",
        "PCD_ROS_WHEEL": "ON",
        "Python3_EXECUTABLE": sys.executable,
    }
    configure = ["-S", package, "-B", build, "-G", "Ninja", *(f"-D{name}={value}" for name, value in options.items())]
    for arguments in (configure, ["--build", build, "--target", "install"]):
        subprocess.run(["cmake", *arguments], env=environment, check=True)


def is_generated(installed: Path) -> bool:
    """Whether a file of the CMake install tree belongs in the wheel. setuptools ships our own modules."""
    parts = installed.parts
    if any(part == "__pycache__" or part.endswith(".egg-info") for part in parts):
        return False
    return "site-packages" not in parts or not ROOT.joinpath(*parts[parts.index("site-packages") + 1 :]).exists()


class BuildMessages(build_ext):
    """Runs the build that colcon runs, and ships its install tree as the wheel's data."""

    def run(self) -> None:
        self.scratch = tempfile.TemporaryDirectory()  # must outlive this command, until the wheel is written
        scratch = Path(self.scratch.name)
        prefix = scratch / "prefix"
        packages = [ROOT, *sorted(manifest.parent for manifest in ROOT.glob("compat/*/package.xml"))]
        with ThreadPoolExecutor(2) as pool:  # configuring is serial, so two packages at once fill the gaps
            list(pool.map(lambda package: cmake_install(package, scratch / "build" / package.name, prefix), packages))
        files = [path.relative_to(prefix) for path in sorted(prefix.rglob("*")) if path.is_file()]
        data = [(str(file.parent), [os.path.relpath(prefix / file, ROOT)]) for file in files if is_generated(file)]
        self.distribution.data_files = self.distribution.get_command_obj("install_data").data_files = data


class WithGeneratedMessages(Distribution):
    """Tells setuptools before the build that there will be binaries and data."""

    def has_ext_modules(self) -> bool:
        return True

    def has_data(self) -> bool:
        return True


libraries = [line for line in (ROOT / "requirements.txt").read_text().splitlines() if not line.startswith("#")]
setup(
    distclass=WithGeneratedMessages,
    cmdclass={"build_ext": BuildMessages},
    install_requires=libraries + ROS_WHEELS,
    extras_require=EXTRAS,
)
