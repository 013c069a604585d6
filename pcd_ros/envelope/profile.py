"""Profiles: ranges measured earlier, with the detector, camera and image conditions that they hold for."""

from __future__ import annotations

import hashlib
import io
import json
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt, ValidationError
from ruamel.yaml import YAML

from pcd_ros.envelope.baseline import BANDS, GRADES, frequencies
from pcd_ros.envelope.conditions import on_log_scale
from pcd_ros.envelope.fit import fit
from pcd_ros.errors import InputError
from pcd_ros.files import write_whole
from pcd_ros.metric.calibrated import FEW_OBJECTS
from pcd_ros.samples import Samples
from pcd_ros.sensors.types import ImageHealth
from pcd_ros.settings import Rule, Settings
from pcd_ros.settings.file import read_yaml
from pcd_ros.settings.group import Group

FORMAT = "pcd_ros profile"
VERSION = 1


class StoredRange(Rule):
    """What was measured under one rule."""

    pcd: NonNegativeFloat
    assured_range: NonNegativeFloat
    refuted_at: NonNegativeFloat | None
    """The distance by which the rule had significantly failed; None if it had not."""


class StoredClass(Group):
    """What was measured of one class."""

    objects: NonNegativeInt
    samples: NonNegativeInt
    near: NonNegativeFloat
    far: NonNegativeFloat
    rules: dict[str, StoredRange]
    frequencies: dict[
        Annotated[int, Field(ge=0, lt=BANDS)],
        Annotated[list[NonNegativeFloat], Field(min_length=GRADES, max_length=GRADES)],
    ]
    """Objects by band of distance and grade of quality, which live samples are tested against."""

    def under(self, rule: Rule) -> StoredRange | None:
        """The longest range among the stored rules that are at least as strict."""
        strict = [s for s in self.rules.values() if s.quality >= rule.quality and s.probability >= rule.probability]
        return max(strict, key=lambda stored: stored.assured_range, default=None)

    def counts(self) -> np.ndarray:
        """(BANDS, GRADES) the frequencies."""
        counts = np.zeros((BANDS, GRADES))
        for band, objects in self.frequencies.items():
            counts[band] = objects
        return counts


class StoredImage(Group):
    """Typical image statistics."""

    brightness: NonNegativeFloat
    contrast: NonNegativeFloat
    sharpness: NonNegativeFloat

    def conditions(self) -> np.ndarray:
        """(3,) for comparison with the present ones."""
        return on_log_scale(self.brightness, self.contrast, self.sharpness)


class Condition(Group):
    """What was measured in one kind of light and weather."""

    image: StoredImage | None
    """None for samples that came without images."""
    classes: dict[str, StoredClass]


class Profile(Group):
    """The detector and camera are empty for a profile of a sample table, which applies to sample tables only."""

    format: Literal["pcd_ros profile"] = "pcd_ros profile"
    version: Literal[1] = 1
    detector: str = ""
    camera: str = ""
    field_of_view: NonNegativeFloat = 0.0
    """Degrees from side to side, which tells lenses apart; 0 if unknown."""
    conditions: tuple[Condition, ...] = ()


def camera_of(health: ImageHealth) -> str:
    """The identity of the camera that a profile is tied to."""
    return f"{health.frame_id} {health.width}x{health.height}".strip()


def condition_of(evidence: dict[str, np.ndarray], image: StoredImage | None, settings: Settings) -> Condition:
    """Of each class's evidence. A class with hardly any is left out."""
    classes = {}
    for name, rows in evidence.items():
        result = fit(rows, list(settings.rules_of(name).values()))
        if result.objects < FEW_OBJECTS:
            continue
        classes[name] = StoredClass(
            objects=result.objects,
            samples=result.samples,
            near=round(result.near, 2),
            far=round(result.far, 2),
            rules={
                title: StoredRange(
                    **rule.model_dump(),
                    pcd=round(float(result.pcd[index]), 2),
                    assured_range=round(float(result.assured[index]), 2),
                    refuted_at=round(float(result.refuted[index]), 2) if np.isfinite(result.refuted[index]) else None,
                )
                for index, (title, rule) in enumerate(settings.rules_of(name).items())
            },
            frequencies={band: row.round(2).tolist() for band, row in enumerate(frequencies(rows)) if row.any()},
        )
    return Condition(image=image, classes=classes)


def profile_of(samples: Samples, settings: Settings, camera: ImageHealth | None = None) -> Profile:
    """A profile of samples from one condition. `camera` is a typical frame of it, measured under the detector."""
    labels, label = np.unique(samples.class_name, return_inverse=True)
    classes = np.array([settings.class_of(name) for name in labels], str)[label]
    objects = np.unique(samples.track, return_inverse=True)[1]
    rows = np.array([samples.time, samples.time, objects, samples.distance, samples.quality])
    evidence = {name: rows[:, classes == name] for name in settings.classes}
    if camera is None:
        return Profile(conditions=(condition_of(evidence, None, settings),))
    image = StoredImage(brightness=camera.brightness, contrast=camera.contrast, sharpness=camera.sharpness)
    condition = condition_of(evidence, image, settings)
    return Profile(detector=camera.detector, camera=camera_of(camera), conditions=(condition,))


def save_profile(profile: Profile, path: Path | str) -> None:
    """Write a profile whole or not at all. Only another profile is replaced."""
    path = Path(path)
    if not any(condition.classes for condition in profile.conditions):
        raise InputError(f"no profile saved to {path}: no class has {FEW_OBJECTS} objects yet")
    if path.exists() and path.stat().st_size and not _begins_as_profile(path):
        raise InputError(f"{path} exists and is not a profile; move it, or choose another name")
    yaml = YAML(typ="safe", pure=True)
    yaml.width = 120
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    path.parent.mkdir(parents=True, exist_ok=True)
    text = io.BytesIO()
    yaml.dump({**profile.model_dump(), "checksum": _checksum(profile)}, text)
    write_whole(path, text.getvalue())


def load_profile(path: Path | str) -> Profile:
    """The profile in a file, which must be as it was saved."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"profile {path} does not exist")
    tree = read_yaml(path)
    if tree.get("format") != FORMAT:
        raise InputError(f"{path} is not a profile")
    if tree.get("version") != VERSION:
        raise InputError(f"profile {path} has version {tree.get('version')!r}; this pcd_ros reads version {VERSION}")
    checksum = tree.pop("checksum", None)
    try:
        profile = Profile.model_validate(tree)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"profile {path} is damaged: {'.'.join(map(str, problem['loc']))}: {problem['msg']}") from None
    if checksum != _checksum(profile):
        raise InputError(f"profile {path} is damaged: it was cut short or changed after it was saved")
    return profile


def _begins_as_profile(path: Path) -> bool:
    with path.open("rb") as stream:
        return f"format: {FORMAT}".encode() in stream.read(4096)


def _checksum(profile: Profile) -> str:
    """Of the values, so that comments, line ends and layout may change."""
    return "sha256:" + hashlib.sha256(json.dumps(profile.model_dump(), sort_keys=True).encode()).hexdigest()
