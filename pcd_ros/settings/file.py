"""Settings from and to the dotted names of ROS parameters, and the YAML files that hold them."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from pcd_ros.errors import InputError, one_line
from pcd_ros.settings import Settings

Model = TypeVar("Model", bound=BaseModel)

ROS_SECTION = "ros__parameters"
NODE_PARAMETERS = ("autostart", "use_sim_time", "start_type_description_service", "qos_overrides")


def load_settings(path: Path | str | None, overrides: Mapping[str, Any] | None = None) -> Settings:
    """The settings in a YAML file, or the defaults, under `overrides` by dotted name. None overrides nothing."""
    given = read_parameters(Path(path)) if path else {}
    given |= {name: value for name, value in (overrides or {}).items() if value is not None}
    try:
        return settings_from(given)
    except InputError as error:
        raise InputError(f"{path}: {error}" if path else str(error)) from None


def read_yaml(path: Path) -> dict[Any, Any]:
    """The mapping in a YAML file; empty for an empty file."""
    try:
        with path.open("rb") as stream:
            tree = YAML(typ="safe", pure=True).load(stream)
    except YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {one_line(error)}") from None
    if not isinstance(tree, dict | None):
        raise InputError(f"{path} should hold `name: value` lines")
    return tree or {}


def read_parameters(path: Path) -> dict[str, Any]:
    """A file's values by dotted name. The sections of a ROS parameter file are merged, whichever node they name."""
    values: dict[str, Any] = {}
    for full_name, value in flatten(read_yaml(path)):
        name = full_name.rpartition(f"{ROS_SECTION}.")[2]
        if value is None:  # a group may be empty, but a blank deceleration must not pass for the default one
            if name.endswith(ROS_SECTION) or any(each.startswith(f"{name}.") for each, _ in declared(Settings)):
                continue
            raise InputError(f"{path}: {name} has no value; give one, or remove the line")
        if name in values and values[name] != value:
            raise InputError(f"{path} sets {name} twice: to {values[name]!r} and to {value!r}")
        values[name] = value
    return values


def write_parameters(path: Path, parameters: Mapping[str, Any]) -> None:
    """Write a parameter file for all nodes."""
    YAML(typ="safe", pure=True).dump({"/**": {ROS_SECTION: dict(parameters)}}, path)


def flatten(tree: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The leaves of nested mappings by dotted name."""
    for key, value in tree.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def parameters_of(settings: Settings) -> dict[str, Any]:
    """What a node must be told to have these settings. ROS cannot type an empty list, and needs none."""
    tree = settings.model_dump(mode="json", exclude_unset=True, exclude={"faults", "expectations"})
    return {name: value for name, value in flatten(tree) if value != []}


def settings_from(parameters: Mapping[str, Any]) -> Settings:
    """Validated settings from values by dotted name."""
    tree: dict[str, Any] = {}
    for name, value in parameters.items():
        *groups, leaf = name.split(".")
        if (groups or [leaf])[0] in NODE_PARAMETERS or value is None:
            continue
        branch = tree
        for group in groups:
            branch = branch.setdefault(group, {})
            if not isinstance(branch, dict):
                raise InputError(f"setting {group} has both a value and settings under it")
        branch[leaf] = value
    return validated(Settings, tree)


def validated(model: type[Model], tree: Mapping[str, Any]) -> Model:
    """`tree` as `model`, or an error that names the first wrong key. A misspelt one comes with the nearest name."""
    try:
        return model.model_validate(tree)
    except ValidationError as error:
        problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    name = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        raise InputError(f"unknown setting {name}; the nearest is {_nearest(model, problem['loc'], problem['input'])}")
    cause = problem["msg"].removeprefix("Value error, ")
    value = "" if isinstance(problem["input"], dict) else f" is {problem['input']!r}"
    raise InputError(f"setting {name}{value}: {cause}" if name else cause)


def declared(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    """Every setting by dotted name. NAME stands for a key that the user chooses."""
    for name, field in model.model_fields.items():
        kind, infix = field.annotation, "."
        if get_origin(kind) in (dict, tuple, list):
            kind, infix = get_args(kind)[get_origin(kind) is dict], ".NAME."
        if get_origin(kind) is None and isinstance(kind, type) and issubclass(kind, BaseModel):
            yield from declared(kind, f"{prefix}{name}{infix}")
        else:
            yield f"{prefix}{name}", field


def _nearest(model: type[BaseModel], location: tuple[int | str, ...], value: Any) -> str:
    wrong = [*map(str, location)]
    if isinstance(value, dict):  # a misspelt group: its first key helps to find the right one
        wrong += next((name for name, _ in flatten(value)), "").split(".")

    def likeness(name: str) -> float:
        """Of the whole name, and of its end, which finds a right key in the wrong group."""
        pairs = [(name, ".".join(wrong)), (name.rpartition(".")[2], wrong[-1])]
        return sum(difflib.SequenceMatcher(None, known, given.lower()).ratio() for known, given in pairs)

    names = [name.replace("NAME", wrong[1]) if len(wrong) > 2 else name for name, _ in declared(model)]
    best = max(names, key=likeness)
    if best.rpartition(".")[2] == wrong[-1]:  # a right key in the wrong group, which several groups may have
        return " or ".join(name for name in names if name.rpartition(".")[2] == wrong[-1])
    return best
