"""Profile files."""

from __future__ import annotations

import base64
import hashlib
import json
import zlib
from dataclasses import asdict
from pathlib import Path

import numpy as np
import yaml
from pydantic import NonNegativeFloat, NonNegativeInt, ValidationError

from pcd_ros.envelope.evidence.rows import BEARING, NO_EVIDENCE, QUALITY, count
from pcd_ros.envelope.profile.format1 import File1, Summary, converted, cues_for
from pcd_ros.envelope.profile.stored import Condition, Identity, Profile, Stored
from pcd_ros.errors import InputError, one_line
from pcd_ros.files import require_writable, write_whole
from pcd_ros.metric.calibrated import FEW_OBJECTS
from pcd_ros.settings import Settings
from pcd_ros.settings.group import Group

FORMAT = "pcd_ros profile"
VERSION = 2
# How each row of evidence is packed: its type, and its steps per unit. Quality is rounded up, which keeps it on its
# side of every threshold that is a whole number of steps.
PACKING = (("<u8", 1), ("<u2", 100), ("u1", 200), ("<i2", 1000), ("<u2", 100))
NO_BEARING = -32.0  # rad


class _Class(Group):
    objects: NonNegativeInt  # for the reader; `evidence` has them
    evidence: str
    summary: Summary | None = None  # only read; the checksum covers it even where it is null


class _Condition(Group):
    image: dict[str, NonNegativeFloat] | None
    classes: dict[str, _Class]


class _Camera(Group):
    detector: str
    camera: str
    field_of_view: NonNegativeFloat
    topic: str
    conditions: tuple[_Condition, ...]


class _File(Group):
    format: str = FORMAT
    version: int = VERSION
    cameras: tuple[_Camera, ...]


def save_profile(profile: Profile, path: Path | str) -> None:
    """Write a profile for a vehicle to start from. Only another profile is replaced, and never by a useless one."""
    path = Path(path)
    stored = (each for known in profile.cameras.values() for condition in known for each in condition.classes.values())
    if not any(each.objects >= FEW_OBJECTS for each in stored):
        raise InputError(f"no profile saved to {path}: no class has {FEW_OBJECTS} objects yet")
    require_replaceable(path)
    write_profile(profile, path)


def require_replaceable(path: Path) -> None:
    """Refuse a path that cannot be written, or at which there is something other than a profile."""
    require_writable(path)
    if path.exists() and path.stat().st_size:
        with path.open("rb") as stream:
            if f"format: {FORMAT}".encode() not in stream.read(4096):
                raise InputError(f"{path} exists and is not a profile; move it, or choose another name")


def write_profile(profile: Profile, path: Path) -> None:
    """Write any profile, whole or not at all."""
    cameras = [
        _Camera(**asdict(identity), conditions=tuple(map(_written, known)))
        for identity, known in profile.cameras.items()
    ]
    file = _File(cameras=tuple(cameras))
    tree = {**file.model_dump(), "checksum": _checksum(file)}
    text = yaml.dump(tree, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, default_flow_style=False)
    write_whole(path, text.encode())


def load_profile(path: Path | str, settings: Settings | None = None) -> Profile:
    """The profile in a file of any format so far, which must be as it was saved. A conversion heeds the rules."""
    path, settings = Path(path), settings or Settings()
    if not path.is_file():
        raise InputError(f"profile {path} does not exist")
    try:
        tree = yaml.load(path.read_bytes(), yaml.CSafeLoader)  # many times quicker on long values than ruamel.yaml
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {one_line(error)}") from None
    if not isinstance(tree, dict) or tree.get("format") != FORMAT:
        raise InputError(f"{path} is not a profile")
    if (version := tree.get("version")) not in (1, VERSION):
        raise InputError(f"profile {path} has version {version!r}; this pcd_ros reads versions up to {VERSION}")
    checksum = tree.pop("checksum", None)
    try:
        file = File1.model_validate(tree) if version == 1 else _File.model_validate(tree)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"profile {path} is damaged: {'.'.join(map(str, problem['loc']))}: {problem['msg']}") from None
    if checksum != _checksum(file):
        raise InputError(f"profile {path} is damaged: it was cut short or changed after it was saved")
    return _read_1(file, settings) if isinstance(file, File1) else _read(file, settings)


def _written(condition: Condition) -> _Condition:
    classes = {
        name: _Class(objects=count(stored.evidence), evidence=_packed(stored.evidence))
        for name, stored in condition.classes.items()
    }
    return _Condition(image=dict(condition.image) if condition.image else None, classes=classes)


def _read(file: _File, settings: Settings) -> Profile:
    cameras = {}
    for camera in file.cameras:
        known = []
        for condition in camera.conditions:
            classes = {
                name: _stored(name, _unpacked(each.evidence), each.summary, settings)
                for name, each in condition.classes.items()
            }
            known.append(Condition(condition.image, classes, cues_for(condition.image)))
        cameras[Identity(**camera.model_dump(exclude={"conditions"}))] = known
    return Profile(cameras)


def _read_1(file: File1, settings: Settings) -> Profile:
    known = []
    for condition in file.conditions:
        classes = {name: _stored(name, NO_EVIDENCE, each, settings) for name, each in condition.classes.items()}
        known.append(Condition(condition.image, classes, cues_for(condition.image)))
    return Profile({Identity(file.detector, file.camera, file.field_of_view): known})


def _stored(name: str, evidence: np.ndarray, summary: Summary | None, settings: Settings) -> Stored:
    return Stored(converted(summary, evidence, list(settings.rules_of(name).values())) if summary else evidence)


def _packed(evidence: np.ndarray) -> str:
    steps = evidence * np.array([per_unit for _, per_unit in PACKING])[:, None]
    steps[QUALITY] = np.ceil(steps[QUALITY] - 1e-9)
    steps[BEARING] = np.nan_to_num(steps[BEARING], nan=NO_BEARING * PACKING[BEARING][1])
    rows = (
        np.rint(row).clip(np.iinfo(kind).min, np.iinfo(kind).max).astype(kind).tobytes()
        for row, (kind, _) in zip(steps, PACKING, strict=True)
    )
    return base64.b64encode(zlib.compress(b"".join(rows))).decode()


def _unpacked(text: str) -> np.ndarray:
    data = zlib.decompress(base64.b64decode(text))
    samples = len(data) // sum(np.dtype(kind).itemsize for kind, _ in PACKING)
    if not samples:
        return NO_EVIDENCE
    (rows,) = np.frombuffer(data, [(str(index), kind, (samples,)) for index, (kind, _) in enumerate(PACKING)])
    evidence = np.array([row / per_unit for row, (_, per_unit) in zip(rows, PACKING, strict=True)])
    evidence[BEARING, evidence[BEARING] == NO_BEARING] = np.nan
    return evidence


def _checksum(file: Group) -> str:
    """Of the values, so that comments, line ends and layout may change."""
    return "sha256:" + hashlib.sha256(json.dumps(file.model_dump(), sort_keys=True).encode()).hexdigest()
