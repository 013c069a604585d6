"""Messages without rclpy. Nodes and replay share these types and their CDR bytes, so both see the same data."""

from __future__ import annotations

import struct
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.serde import SerdeError
from rosbags.typesys.store import Typestore

from pcd_ros.definitions import OURS, candidates, definition_in
from pcd_ros.definitions import typestore as typestore
from pcd_ros.older_messages import ADDED_FIELDS, UPGRADED_PACKAGES

_SCALARS: dict[str, type] = {"string": str, "bool": bool, "float32": float, "float64": float}
PADDING = 3  # bytes; DDS rounds a message up to a multiple of four
_STORES: dict[type, Typestore] = {}  # of each class that a packet has been read as


def build(type_name: str, /, **fields: Any) -> Any:
    """A message with these fields and zeros elsewhere. A nested message may be a dict, or an object to mirror."""
    return _message_maker(typestore(), type_name)(fields)


def mirror(type_name: str, source: Any, /, **fields: Any) -> Any:
    """A message whose fields, but for those given, are the attributes of `source` with the same names."""
    store = typestore()
    mirrored = {name: getattr(source, name) for name, _ in store.fielddefs[type_name][1] if name not in fields}
    return _message_maker(store, type_name)(mirrored | fields)


@cache
def _message_maker(store: Typestore, type_name: str) -> Callable[..., Any]:
    """A type's definition is walked once, here, and not again for each message."""
    kind = store.types[type_name]
    makers = {name: _maker(store, description) for name, description in store.fielddefs[type_name][1]}
    names, pairs = frozenset(makers), tuple(makers.items())

    def make(value: Any = None) -> Any:
        if value is None:
            return kind(*[each() for _, each in pairs])
        if isinstance(value, dict):
            if not names.issuperset(value):
                raise TypeError(f"{type_name} has no field {min(value.keys() - names)}")
            return kind(*[each() if (given := value.get(name)) is None else each(given) for name, each in pairs])
        if hasattr(value, "__msgtype__"):
            return value
        return kind(*[each() if (given := getattr(value, name)) is None else each(given) for name, each in pairs])

    return make


def _maker(store: Typestore, description: Any) -> Callable[..., Any]:
    """A function that gives a field its type, and without an argument gives its zero."""
    node, detail = description
    if node == Nodetype.BASE:
        return _SCALARS.get(detail[0], int)
    if node == Nodetype.NAME:
        return _message_maker(store, detail)
    item, length = detail[0], detail[1] if node == Nodetype.ARRAY else 0
    if item[0] == Nodetype.BASE and item[1][0] != "string":
        dtype = np.dtype({"byte": "uint8", "char": "uint8"}.get(item[1][0], item[1][0]))
        return lambda values=None: np.zeros(length, dtype) if values is None else np.asarray(values, dtype).ravel()
    each = _maker(store, item)
    return lambda values=None: [each() for _ in range(length)] if values is None else list(map(each, values))


def _migrated(value: Any, description: Any, store: Typestore) -> Any:
    """A value from another release of a message, as `store` describes it. Fields are matched by name."""
    node, detail = description
    if node == Nodetype.NAME:
        old = value if isinstance(value, dict) else {name: getattr(value, name) for name in value.__match_args__}
        old = ADDED_FIELDS[detail](old) | old if detail in ADDED_FIELDS else old
        new = {name: _migrated(old[name], kind, store) for name, kind in store.fielddefs[detail][1] if name in old}
        return _message_maker(store, detail)(new)
    if node != Nodetype.BASE and detail[0][0] == Nodetype.NAME:
        return [_migrated(each, detail[0], store) for each in value]
    return value


def time_of(seconds: float) -> dict[str, int]:
    """The fields of a Time or Duration."""
    whole = int(seconds // 1)
    return {"sec": whole, "nanosec": min(round((seconds - whole) * 1e9), 999_999_999)}


def nanoseconds(seconds: float) -> int:
    """A time as bags store it. Multiplying the whole time would round it to a few hundred ns."""
    whole, part = divmod(seconds, 1)
    return int(whole) * 10**9 + round(part * 1e9)


def header(seconds: float, frame_id: str) -> dict[str, Any]:
    """The fields of a Header."""
    return {"stamp": time_of(seconds), "frame_id": frame_id}


def seconds_of(time: Any) -> float:
    """A Time or Duration message in seconds."""
    return float(time.sec + time.nanosec * 1e-9)


def _store_for(message: Any) -> Typestore:
    """The types that a message was built or read with."""
    return _STORES.get(type(message)) or typestore()


def serialize(message: Any) -> bytes:
    """The CDR bytes that DDS and bags carry."""
    return bytes(_store_for(message).serialize_cdr(message, message.__msgtype__))


@dataclass(frozen=True, init=False)
class Packet:
    """One serialised message on a topic, from a bag, the simulator or DDS."""

    topic: str
    type_name: str  # such as sensor_msgs/msg/Image
    time: float  # s, when it was received, on the bag's or the node's ROS clock
    raw: bytes
    definition: str = field(default=OURS, compare=False, repr=False)  # the sender's, see definitions.py

    def __init__(self, topic: str, type_name: str, time: float, raw: bytes, definition: str = OURS) -> None:
        """A frozen dataclass's own takes three times as long, which is longer than reading a small message."""
        fields = self.__dict__
        fields["topic"], fields["type_name"], fields["time"] = topic, type_name, time
        fields["raw"], fields["definition"], fields["_message"] = raw, definition, None

    @classmethod
    def of(cls, topic: str, time: float, message: Any) -> Packet:
        """The packet that carries `message`."""
        name = message.__msgtype__
        return cls(topic, name, time, serialize(message), definition_in(_store_for(message), name))

    @property
    def message(self) -> Any:
        """The deserialised message. Its arrays are read-only views of `raw`.

        It has the sender's fields, except that vision_msgs and our own messages always have today's.
        """
        if (message := self.__dict__["_message"]) is None:
            message, upgraded = self._as_sent()
            message = self.__dict__["_message"] = self._migrate(message, typestore()) if upgraded else message
        return message

    @property
    def may_be_todays(self) -> bool:
        """Whether the fields that we know are the likeliest for its bytes."""
        return candidates(self.type_name, self.definition)[:1] == (typestore(),) and self.raw[:2] in (b"\0\0", b"\0\1")

    def raw_as(self, definition: str) -> bytes:
        """The bytes for a reader that has this definition of the type. What cannot be read goes as it is."""
        if definition == self.definition:
            return bytes(self.raw)
        sent, wanted = candidates(self.type_name, self.definition), candidates(self.type_name, definition)[:1]
        if wanted and sent != wanted:
            with suppress(SerdeError, struct.error):
                return bytes(wanted[0].serialize_cdr(self._migrate(self._as_sent()[0], wanted[0]), self.type_name))
        return bytes(self.raw)

    def _migrate(self, message: Any, store: Typestore) -> Any:
        try:
            return _migrated(message, (Nodetype.NAME, self.type_name), store)
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            raise SerdeError(f"a field of {self.type_name} has another type in this release") from error

    def _as_sent(self) -> tuple[Any, bool]:
        """The message under the definition that leaves the fewest bytes over, and whether it is to be upgraded.

        Not by `deserialize_cdr`, which refuses the spare bytes that rclpy's `serialize_message` leaves at the end.
        """
        body, best, most = memoryview(self.raw)[4:], None, -1
        for read, kind, store, upgraded in _readers(self.type_name, self.definition).get(bytes(self.raw[:2]), ()):
            try:
                message, used = read(body, 0, kind, store)
            except (SerdeError, struct.error, ValueError, IndexError, AssertionError):
                continue
            if used + PADDING >= len(body):
                return message, upgraded
            if used > most:
                best, most = (message, upgraded), used
        if best is None:
            raise SerdeError(f"not a {self.type_name}")
        return best


@cache
def _readers(type_name: str, definition: str) -> dict[bytes, list[tuple[Any, type, Typestore, bool]]]:
    """The ways to read a message, by its first two bytes, which give the byte order."""
    big, little = [], []
    for store in candidates(type_name, definition):
        layout = store.get_msgdef(type_name)
        upgraded = (
            store is not typestore() and type_name.startswith(UPGRADED_PACKAGES) and type_name in typestore().types
        )
        big.append((layout.deserialize_cdr_be, layout.cls, store, upgraded))
        little.append((layout.deserialize_cdr_le, layout.cls, store, upgraded))
        _STORES.setdefault(layout.cls, store)
    return {b"\0\0": big, b"\0\1": little}
