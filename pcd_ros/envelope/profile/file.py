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

from pcd_ros.envelope.evidence.rows import (
    BEARING,
    KEYS,
    NO_EVIDENCE,
    QUALITY,
    TIME,
    in_order,
    key_of,
    undated,
)
from pcd_ros.envelope.profile.drives import as_drive
from pcd_ros.envelope.profile.format1 import File1, Summary, converted, cues_for
from pcd_ros.envelope.profile.stored import Condition, Identity, Profile, Stored
from pcd_ros.errors import InputError, one_line
from pcd_ros.files import write_whole
from pcd_ros.settings import Settings
from pcd_ros.settings.group import Group

FORMAT = "pcd_ros profile"
VERSION = 3
# How each row of evidence is packed: its type, and its steps per unit. Quality is rounded up, which keeps it on its
# side of every threshold that is a whole number of steps.
PACKING = (("<u8", 1), ("<u2", 100), ("u1", 200), ("<i2", 1000), ("<u2", 100))
NO_BEARING = -32.0  # rad


class _Class(Group):
    objects: NonNegativeInt  # for the reader; `evidence` has them
    evidence: str
    whereabouts: str = ""  # since version 3
    summary: Summary | None = None  # only in version 2


class _Condition(Group):
    image: dict[str, NonNegativeFloat] | None
    classes: dict[str, _Class]


class _Camera(Group):
    detector: str
    camera: str
    field_of_view: NonNegativeFloat
    topic: str
    conditions: tuple[_Condition, ...]


class _Drive(Group):
    number: float
    name: str


class _File(Group):
    format: str
    version: int
    drives: tuple[_Drive, ...] = ()  # this and the next since version 3
    left_out: dict[str, tuple[NonNegativeInt, ...]] = {}
    cameras: tuple[_Camera, ...]


def write_profile(profile: Profile, path: Path) -> None:
    """Write any profile, whole or not at all."""
    cameras = [
        _Camera(**asdict(identity), conditions=tuple(map(_written, known)))
        for identity, known in profile.cameras.items()
    ]
    drives = tuple(_Drive(number=number, name=name) for number, name in profile.drives.items())
    left_out = {name: tuple(keys) for name, keys in profile.left_out.items()}
    file = _File(format=FORMAT, version=VERSION, drives=drives, left_out=left_out, cameras=tuple(cameras))
    tree = {**file.model_dump(exclude_unset=True), "checksum": _checksum(file)}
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
    if (version := tree.get("version")) not in range(1, VERSION + 1):
        raise InputError(f"profile {path} has version {version!r}; this pcd_ros reads versions up to {VERSION}")
    checksum = tree.pop("checksum", None)
    try:
        file = File1.model_validate(tree) if version == 1 else _File.model_validate(tree)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"profile {path} is damaged: {'.'.join(map(str, problem['loc']))}: {problem['msg']}") from None
    if checksum != _checksum(file):
        raise InputError(f"profile {path} is damaged: it was cut short or changed after it was saved")
    profile = _read_1(file, settings) if isinstance(file, File1) else _read(file, settings)
    if version == VERSION:
        return profile
    # Its objects are of one drive that came before all others.
    return as_drive(profile, key_of(checksum) / KEYS, f"{path.name}, saved by an earlier release")


def _written(condition: Condition) -> _Condition:
    classes = {
        name: _Class(
            objects=stored.objects,
            evidence=_packed(stored.evidence),
            whereabouts=_text(stored.evidence[TIME:].astype("<f8").tobytes()),
        )
        for name, stored in condition.classes.items()
    }
    return _Condition(image=dict(condition.image) if condition.image else None, classes=classes)


def _read(file: _File, settings: Settings) -> Profile:
    cameras = {}
    for camera in file.cameras:
        known = []
        for condition in camera.conditions:
            classes = {
                name: _stored(name, _unpacked(each), each.summary, settings) for name, each in condition.classes.items()
            }
            known.append(Condition(condition.image, classes, cues_for(condition.image)))
        cameras[Identity(**camera.model_dump(exclude={"conditions"}))] = known
    return Profile(cameras, {each.number: each.name for each in file.drives}, file.left_out)


def _read_1(file: File1, settings: Settings) -> Profile:
    known = []
    for condition in file.conditions:
        classes = {name: _stored(name, NO_EVIDENCE, each, settings) for name, each in condition.classes.items()}
        known.append(Condition(condition.image, classes, cues_for(condition.image)))
    return Profile({Identity(file.detector, file.camera, file.field_of_view): known})


def _stored(name: str, evidence: np.ndarray, summary: Summary | None, settings: Settings) -> Stored:
    return Stored(converted(summary, evidence, list(settings.rules_of(name).values())) if summary else evidence)


def _packed(evidence: np.ndarray) -> str:
    steps = evidence[:TIME] * np.array([per_unit for _, per_unit in PACKING])[:, None]
    steps[QUALITY] = np.ceil(steps[QUALITY] - 1e-9)
    steps[BEARING] = np.nan_to_num(steps[BEARING], nan=NO_BEARING * PACKING[BEARING][1])
    rows = (
        np.rint(row).clip(np.iinfo(kind).min, np.iinfo(kind).max).astype(kind).tobytes()
        for row, (kind, _) in zip(steps, PACKING, strict=True)
    )
    return _text(b"".join(rows))


def _text(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data)).decode()


def _unpacked(stored: _Class) -> np.ndarray:
    data = zlib.decompress(base64.b64decode(stored.evidence))
    samples = len(data) // sum(np.dtype(kind).itemsize for kind, _ in PACKING)
    if not samples:
        return NO_EVIDENCE
    (rows,) = np.frombuffer(data, [(str(index), kind, (samples,)) for index, (kind, _) in enumerate(PACKING)])
    evidence = undated(np.array([row / per_unit for row, (_, per_unit) in zip(rows, PACKING, strict=True)]))
    evidence[BEARING, evidence[BEARING] == NO_BEARING] = np.nan
    if not stored.whereabouts:
        return in_order(evidence)
    evidence[TIME:] = np.frombuffer(zlib.decompress(base64.b64decode(stored.whereabouts)), "<f8").reshape(-1, samples)
    return evidence


def _checksum(file: Group) -> str:
    """Of the values, so that comments, line ends and layout may change."""
    values = file.model_dump(exclude_unset=isinstance(file, _File))  # each version has its own fields
    return "sha256:" + hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()
