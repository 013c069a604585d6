"""Scenario files as plain keys: the built-in ones, what a file extends, and how one is written."""

from __future__ import annotations

import io
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
from ruamel.yaml import YAML

from pcd_ros.errors import InputError
from pcd_ros.settings.file import read_yaml

BUILT_IN = Path(__file__).parent / "scenarios"


def scenario_text(keys: dict[str, Any]) -> str:
    """The keys of a scenario as YAML, in their order."""
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.width = 120
    yaml.dump(keys, text)
    return text.getvalue()


def plain(value: Any, decimals: int) -> Any:
    """Keys or a value as they are to stand in a file: rounded, and without NumPy's types."""
    if isinstance(value, dict):
        return {key: plain(each, decimals) for key, each in value.items()}
    if isinstance(value, list):
        return [plain(each, decimals) for each in value]
    value = value.item() if isinstance(value, np.generic) else value
    return round(value, decimals) + 0.0 if isinstance(value, float) else value


def built_in_names() -> list[str]:
    """The scenarios that ship with the package."""
    return sorted(path.stem for path in BUILT_IN.glob("*.yaml"))


def read_keys(names_or_paths: list[str], folder: Path, extended_by: tuple[Path, ...]) -> dict[Any, Any]:
    """Each one's keys over those of the ones before."""
    return reduce(_merged, (_read_scenario(each, folder, extended_by) for each in names_or_paths), {})


def _read_scenario(name_or_path: str, folder: Path, extended_by: tuple[Path, ...]) -> dict[Any, Any]:
    """A file's keys over those of the scenarios that it `extends`. Its paths start from its own folder."""
    shipped = {path.stem: path for path in BUILT_IN.rglob("*.yaml")}  # with the parts, which are no drives themselves
    path = shipped.get(name_or_path, folder / name_or_path)
    if not path.is_file():
        raise InputError(f"{path} is neither a file nor a built-in scenario ({', '.join(built_in_names())})")
    if path.resolve() in extended_by:
        raise InputError(f"{path} extends itself")
    own = read_yaml(path)
    extends = own.pop("extends", [])
    bases = [str(each) for each in (extends if isinstance(extends, list) else [extends])]
    tree = read_keys(bases, path.parent, (*extended_by, path.resolve()))
    if own.get("profile"):
        own["profile"] = str(path.parent / str(own["profile"]))
    return _merged(tree, own)


def _merged(base: Any, own: Any) -> Any:
    """Groups are merged key by key. Any other value, a list too, replaces the one before."""
    if not (isinstance(base, dict) and isinstance(own, dict)):
        return own
    return base | {key: _merged(base.get(key), value) for key, value in own.items()}
