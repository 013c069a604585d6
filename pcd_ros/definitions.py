"""Which fields a message type has: for us, in a bag, and in the user's workspace.

A definition is text, as bags store it: the type's own fields, then those of each type within it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, TypesysError, get_types_from_idl, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from pcd_ros.older_messages import OLDER_FIELDS, SECOND_FIELDS
from pcd_ros.resources import share

OURS = ""  # the definition of a message that was built from `typestore()`
UNKNOWN = "unknown"  # that of a message from a bag that holds none, as the sqlite3 bags of Foxy and Humble

_SEPARATOR = "=" * 80 + "\n"
_SPELT_IN_MSG = {"boolean": "bool", "octet": "byte", "float": "float32", "double": "float64"}
_GENERATED_FIELD = re.compile(r"(?P<sequence>sequence<)?(?P<item>[\w/]+).*?(?P<array>\[\d+\])?")


@cache
def typestore() -> Typestore:
    """The standard messages, ours, and those restated under compat/."""
    store = get_typestore(Stores.ROS2_JAZZY)
    paths = {f"pcd_ros/msg/{path.stem}": path for path in share().glob("msg/*.msg")}
    paths |= {f"{path.parts[-3]}/msg/{path.stem}": path for path in share().glob("compat/*/msg/*.msg")}
    store.register(_parsed_each({name: path.read_text(encoding="utf-8") for name, path in sorted(paths.items())}))
    return store


@cache
def installed(type_name: str) -> str:
    """The definition that the user's workspace was built with, which is what its nodes send and expect."""
    if type_name.startswith("pcd_ros/"):
        return OURS
    texts: dict[str, str] = {}
    waiting = [type_name.replace("/msg/", "/")]
    for name in waiting:
        if (generated := _generated_class(name)) is None:
            return OURS
        fields = {field: _as_in_msg(kind) for field, kind in generated.get_fields_and_field_types().items()}
        texts[name] = "".join(f"{kind} {field}\n" for field, kind in fields.items())
        waiting += sorted({kind.partition("[")[0] for kind in fields.values() if "/" in kind} - set(waiting))
    return texts.pop(waiting[0]) + "".join(f"{_SEPARATOR}MSG: {name}\n{text}" for name, text in texts.items())


@cache
def candidates(type_name: str, definition: str) -> tuple[Typestore, ...]:
    """The types that a message may have been written with, the likeliest first. Most often it is ours alone."""
    if definition == OURS:
        return (typestore(),) if type_name in typestore().types else ()
    if definition != UNKNOWN:
        with suppress(TypesysError, KeyError, ValueError, RecursionError):
            return (store_of(type_name, parsed(type_name, definition)),)
    stores = [*candidates(type_name, OURS)]
    with suppress(TypesysError, KeyError):
        if (definition := installed(type_name)) != OURS:
            stores.insert(0, store_of(type_name, parsed(type_name, definition)))
    if type_name in typestore().types:
        stores += [store_of(type_name, types) for types in _older_types()]
    return tuple(dict.fromkeys(stores))


@cache
def definition_in(store: Typestore, type_name: str) -> str:
    """The definition of one of a store's types."""
    return OURS if store is typestore() else store.generate_msgdef(type_name, ros_version=2)[0]


def parsed(type_name: str, definition: str) -> dict[str, Any]:
    """The types in a definition, which recorders write in the .msg or the IDL language."""
    if not definition.startswith(f"{_SEPARATOR}IDL: "):
        return get_types_from_msg(definition, type_name)
    parts = (get_types_from_idl(part.partition("\n")[2]) for part in definition.split(_SEPARATOR)[1:])
    return {name: fields for part in parts for name, fields in part.items()}


def store_of(type_name: str, types: Mapping[str, Any]) -> Typestore:
    """A store for one type, with ours for what `types` leaves out. It is `typestore()` where the two agree."""
    ours = typestore().fielddefs
    needed = dict(_within(type_name, ours | dict(types)))
    if all(name in ours and ours[name][1] == fields for name, (_, fields) in needed.items()):
        return typestore()
    store = Typestore()
    store.register(needed)
    store.get_msgdef(type_name)  # fails now for a field that rosbags cannot read, such as a wstring
    return store


def _within(type_name: str, types: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    yield type_name, types[type_name]
    for _, kind in types[type_name][1]:
        node, detail = kind[1][0] if kind[0] in (Nodetype.ARRAY, Nodetype.SEQUENCE) else kind
        if node == Nodetype.NAME:
            yield from _within(detail, types)


@cache
def _older_types() -> list[dict[str, Any]]:
    releases = SECOND_FIELDS, OLDER_FIELDS
    return [_parsed_each({name: fields.replace("; ", "\n") for name, fields in each.items()}) for each in releases]


def _parsed_each(texts: Mapping[str, str]) -> dict[str, Any]:
    return {name: get_types_from_msg(text, name)[name] for name, text in texts.items()}


def _generated_class(name: str) -> Any:
    """The class of `package/Type`, or None. The name may come from a file, so only a message package is imported."""
    package, _, kind = name.partition("/")
    with suppress(ImportError, ValueError):
        spec = find_spec(package) if package.isidentifier() else None
        if spec and any(
            Path(folder, "msg", "__init__.py").is_file() for folder in spec.submodule_search_locations or ()
        ):
            return getattr(import_module(f"{package}.msg"), kind, None)
    return None


def _as_in_msg(kind: str) -> str:
    """A generated class's `sequence<double, 3>` as `float64[]`. A bound does not change the bytes."""
    match = _GENERATED_FIELD.fullmatch(kind)
    assert match
    return _SPELT_IN_MSG.get(match["item"], match["item"]) + ("[]" if match["sequence"] else match["array"] or "")
