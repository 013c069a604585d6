"""Where a drive went, with the range that it had there: route.csv, and route.geojson where that is on the Earth."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pcd_ros.outputs.history import History
from pcd_ros.recordings.table_file import Table, read_table
from pcd_ros.recordings.tables import MAX_DISTANCE, name_key, plain_text, times_of, write_table
from pcd_ros.scoring.types import WGS84

STRETCH = 5.0  # m between a route's points
JUMP = 50.0  # m between two points, from which the way between them is unknown
DEGREE = 111_195.0  # m of latitude, on a sphere of the Earth's mean radius
FARTHEST = 1e8  # m from the origin of a frame; UTM's northings stay under a tenth of this
DECIMALS = 7  # of a degree, which is a centimetre


class Pin(NamedTuple):
    """Something that happened at a place."""

    place: complex  # in the route's frame
    facts: dict[str, Any]  # with its `kind`
    title: str = ""
    link: str = ""


@dataclass(frozen=True)
class Route:
    """P points. Each has the lowest figures of the stretch from it to the next."""

    frame: str
    time: np.ndarray  # (P,) s
    place: np.ndarray  # (P,) x + iy in m, or longitude + i latitude
    assured_range: np.ndarray  # (P,) m
    max_speed: np.ndarray  # (P,) m/s

    @classmethod
    def of(cls, history: History) -> Route | None:
        """None if the place is unknown, or the vehicle hardly moved."""
        if history.place is None:
            return None
        ticks = np.flatnonzero(np.isfinite(history.place[:, 0]))
        place = history.place[ticks, 0] + 1j * history.place[ticks, 1]
        along = np.abs(np.diff(in_metres(place, history.place_frame, place[0]), prepend=0)).cumsum()
        starts = np.flatnonzero(np.diff(along // STRETCH, prepend=-1))
        lowest = (np.minimum.reduceat(each[ticks], starts) for each in (history.top_range, history.top_speed))
        return (
            cls(history.place_frame, history.time[ticks[starts]], place[starts], *lowest) if len(starts) > 1 else None
        )

    @classmethod
    def read(cls, path: Path) -> Route | None:
        """From route.csv; None if it has no rows."""
        table = read_table(path, ("time", "x", "y", "assured_range", "max_speed"), ("place_frame",))
        table.require("place_frame")
        if not len(table):
            return None
        frame = _frame_of(table)
        farthest = {"x": 180, "y": 90} if frame == WGS84 else dict.fromkeys("xy", FARTHEST)
        x, y = (table.within(name, -most, most) for name, most in farthest.items())
        lowest = (table.within(name, 0, MAX_DISTANCE) for name in ("assured_range", "max_speed"))
        return cls(frame, times_of(table, "time"), x + 1j * y, *lowest)

    def write(self, path: Path) -> None:
        """As route.csv."""
        decimals = DECIMALS if self.frame == WGS84 else 2
        columns = {"time": (self.time, 3), "place_frame": (np.full(len(self.time), self.frame), 0)}
        columns |= {"x": (self.place.real, decimals), "y": (self.place.imag, decimals)}
        write_table(path, columns | {"assured_range": (self.assured_range, 2), "max_speed": (self.max_speed, 2)})

    @property
    def is_joined(self) -> np.ndarray:
        """(P - 1,) whether the way from each point to the next is known."""
        return np.abs(np.diff(in_metres(self.place, self.frame, self.place[0]))) < JUMP


def _frame_of(table: Table) -> str:
    """The one frame of all rows, as most of them spell it. Taken wrongly, degrees would pass for metres."""
    cells, code = table.texts["place_frame"]
    names = [plain_text(cell) for cell in cells]
    keys, usual = np.array([*map(name_key, names)]), np.bincount(code).argmax()
    table.refuse((keys == "")[code], "place_frame has no value")
    table.refuse((keys != keys[usual])[code], f"place_frame is not {names[usual]!r}, as in the other rows")
    return WGS84 if keys[usual] == WGS84 else names[usual]


def in_metres(place: np.ndarray, frame: str, origin: complex) -> np.ndarray:
    """From `origin`; for WGS84 to the east and the north."""
    offset = place - origin
    if frame != WGS84:
        return offset
    return DEGREE * (_wrapped(offset.real) * np.cos(np.radians(place.imag + origin.imag) / 2) + 1j * offset.imag)


def place_at(history: History, tick: int, ahead: complex = 0) -> complex | None:
    """Of a point that is `ahead` in base_frame at a tick; None if that is unknown."""
    if history.place is None or np.isnan(history.place[tick, 0]):
        return None
    x, y, heading = history.place[tick].tolist()
    offset = complex(np.nan_to_num(ahead * np.exp(1j * heading)))
    if history.place_frame != WGS84:
        return complex(x, y) + offset
    return complex(_wrapped(x + offset.real / DEGREE / np.cos(np.radians(y))), y + offset.imag / DEGREE)


def write_geojson(path: Path, route: Route | None, pins: Sequence[Pin]) -> None:
    """A line for each run of stretches with one range in whole metres, and a point for each pin. All are in WGS84."""
    features = [_feature("Point", _position(pin.place), pin.facts) for pin in pins]
    if route:
        joined = route.is_joined & (np.abs(np.diff(route.place.real)) < 180)  # no line may cross the antimeridian
        level = np.where(joined, np.floor(route.assured_range[:-1]), -1)
        starts = np.flatnonzero(np.diff(level, prepend=-2)).tolist()
        for first, end in zip(starts, [*starts[1:], len(level)], strict=True):
            if joined[first]:
                facts = {"kind": "route", "time": route.time[first], "assured_range": level[first]}
                facts["max_speed"] = round(route.max_speed[first:end].min(), 2)
                features.append(_feature("LineString", [*map(_position, route.place[first : end + 1])], facts))
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}, allow_nan=False) + "\n", "utf-8")


def _feature(shape: str, coordinates: list[Any], facts: dict[str, Any]) -> dict[str, Any]:
    return {"type": "Feature", "geometry": {"type": shape, "coordinates": coordinates}, "properties": facts}


def _position(place: complex) -> list[float]:
    return [round(place.real, DECIMALS), round(place.imag, DECIMALS)]


def _wrapped(longitude: Any) -> Any:
    return (longitude + 180) % 360 - 180
