"""The starting settings file, the picture and the vehicle for the simulator. None ever replaces a file."""

import io
from itertools import count
from pathlib import Path
from typing import Any

import cv2
from ruamel.yaml import YAML

from pcd_ros.files import write_whole
from pcd_ros.sensors.types import Role
from pcd_ros.settings import Settings
from pcd_ros.settings.file import ROS_SECTION, parameters_of
from pcd_ros.settings.inputs import PER_CAMERA, UNUSED
from pcd_ros.simulation.scenario_files import scenario_text
from pcd_ros.tools.doctor.examination import Examination
from pcd_ros.tools.doctor.vehicle import Description
from pcd_ros.tools.report.text_table import printable


def write_files(examination: Examination, settings: Settings, out: Path) -> list[Path]:
    """Write into the folder `out`, and return the paths."""
    paths = [_write_new(out / "settings.yaml", _settings_text(examination, settings).encode())]
    if examination.picture is not None:
        paths.append(_write_new(out / "calibration.png", cv2.imencode(".png", examination.picture)[1].tobytes()))
    if examination.vehicle:
        paths.append(_write_new(out / "sensors.yaml", _vehicle_text(examination.vehicle).encode()))
    return paths


def _vehicle_text(vehicle: Description) -> str:
    lines = [
        "Written by pcd doctor: this vehicle for the simulator. A scenario takes it with `extends: sensors.yaml`.",
        "Add its footprint as vehicle.front, rear and width, which no message tells.",
        *vehicle.remarks,
    ]
    return "".join(printable(f"# {line}") + "\n" for line in lines) + scenario_text(vehicle.keys)


def _settings_text(examination: Examination, settings: Settings) -> str:
    """What the user had set, and the inputs that were found."""
    values = parameters_of(settings) | {"base_frame": examination.base_frame}
    selection = examination.choices.selection
    for role in (Role.LIDAR, Role.RADAR, Role.MOTION, Role.OBJECTS, Role.DETECTIONS_3D):
        if topics := selection.topics(role):
            values[f"inputs.{role.value}"] = topics[0] if role in (Role.MOTION, Role.OBJECTS) else topics
    for name in PER_CAMERA:
        if any(topics := [getattr(camera, name) for camera in selection.cameras]):
            values[f"inputs.{name}"] = [topic or ("" if name == "camera_info" else UNUSED) for topic in topics]
    tree: dict[str, Any] = {}
    for name, value in values.items():
        *groups, key = name.split(".")
        branch = tree
        for group in groups:
            branch = branch.setdefault(group, {})
        branch[key] = value
    text = io.StringIO()
    text.write("# Written by pcd doctor. Use it as --config, or as a ROS parameter file.\n")
    for role, (_, topics) in examination.choices.guesses.items():
        text.write(printable(f"# inputs.{role.value} is a guess among {', '.join(topics)}") + "\n")
    for role, topics in examination.choices.offers.items():
        text.write(printable(f"# inputs.{role.value} could name {' or '.join(topics)}") + "\n")
    yaml = YAML(typ="safe", pure=True)
    yaml.default_flow_style = False
    yaml.dump({"/**": {ROS_SECTION: tree}}, text)
    return text.getvalue()


def _write_new(path: Path, content: bytes) -> Path:
    """Write `path`, or where that holds something else, the first free of its numbered neighbours."""
    for number in count(1):
        candidate = path if number == 1 else path.with_stem(f"{path.stem}-{number}")
        if not candidate.exists() and not candidate.is_symlink():
            write_whole(candidate, content)
            break
        if candidate.is_file() and candidate.read_bytes() == content:
            break
    return candidate
