"""Sightings: the tracks as they stood in one camera's view when an image was taken.

A sighting keeps what was measured, so that it can be completed again once the object's kind and size are known.
"""

from __future__ import annotations

import cmath
from collections.abc import Iterable
from typing import Annotated

import numpy as np

from pcd_ros.compiled import Floats, Integers, Record, array_of, as_table, inner, kernel
from pcd_ros.scoring.camera.view import Placement
from pcd_ros.world.geometry import along, bearing_of, diagonal, length, store
from pcd_ros.world.kinds import HEIGHT, LENGTH, SIZE_SPREAD, KindTable
from pcd_ros.world.lidar.ground import ground_at
from pcd_ros.world.moment import Moment
from pcd_ros.world.tracking.tracks import BOX, LOST_AFTER, TRACK, Tracks
from pcd_ros.world.world import Snapshot

BESIDE = 3.0  # m outside the view, so that an object cut by the image's border is seen to be cut

SIGHTING = np.dtype(
    [
        *BOX,  # in the view frame
        ("outline", np.float64, 2),  # its sides as they were known then
        ("top", np.float64),  # and its height
        ("centre", np.complex128),  # of its outline when the image was taken
        ("swept", np.complex128),  # and when the sweep was, with which its occlusion is judged
        ("stamped", np.complex128),  # and by the stamps alone
        ("place", np.complex128),  # on the ground
        ("velocity", np.complex128),  # over the ground
        ("by_radar", np.bool_),  # only a radar places it
        ("lost", np.bool_),
        ("slack", np.float64),  # m by which its place may be off, where only hindsight gives one
        ("track", np.int64),  # its row in the snapshot
    ],
    align=True,
)
Sightings = Annotated[np.ndarray, array_of(SIGHTING)]


def sightings_of(snapshot: Snapshot, view: Placement, stamp: float, offsets: np.ndarray) -> np.ndarray:
    """The tracks in view of the image at `stamp`, given the `offsets` of `Timing`."""
    ground = snapshot.ground
    sightings = _in_view(snapshot.tracks, snapshot.moment, view, ground.plane, ground.sheet, stamp, offsets)
    return as_table(sightings, SIGHTING)


def resized(sightings: list[Record], tracks: list[Record]) -> np.ndarray:
    """The sightings as a table, with the sizes that their tracks have now."""
    table = joined(sightings, SIGHTING)
    _resize(table, joined(tracks, TRACK))
    return table


@kernel
def _resize(sightings: Annotated[np.ndarray, array_of(SIGHTING, writable=True)], tracks: Tracks) -> None:
    for row, each in enumerate(sightings):
        _copy_size(tracks[row], each)


@kernel
def too_large(sightings: Sightings, kind: Integers, kinds: KindTable) -> np.ndarray:
    """(N,) whether each was then far larger than any of its kind: the track was on a group, or on a post beside it."""
    found = np.zeros(len(sightings), np.bool_)
    for row, each in enumerate(sightings):
        most = kinds[kind[row]]["most"]
        excess = max(each["outline"].max() / most[LENGTH], each["top"] / most[HEIGHT])
        found[row] = excess > SIZE_SPREAD and not each["is_whole"]
    return found


def rows_of(table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Like `take`, which spends most of its time on the fields."""
    return np.frombuffer(np.frombuffer(table, np.uint8).reshape(-1, table.itemsize).take(rows, axis=0), table.dtype)


def joined(parts: Iterable[Record], dtype: np.dtype) -> np.ndarray:
    """Like `np.concatenate`, which spends most of its time comparing the fields."""
    return np.frombuffer(bytearray().join([part.tobytes() for part in parts]), dtype)


@inner
def half_turn_in(step: float, now: Moment) -> complex:
    """Half of the turn that we make in `step` seconds."""
    return cmath.rect(1.0, now.turn_rate * step / 2)


@inner
def seen_from(place: complex, camera: Placement, now: Moment, step: float, half_turn: complex) -> complex:
    """A place in base_frame, in the view frame after we have driven on for `step` seconds, given their half turn."""
    return along(along(place - now.velocity * step * half_turn, half_turn * half_turn) - camera.origin, camera.facing)


@kernel
def _in_view(
    tracks: Tracks, now: Moment, camera: Placement, plane: Floats, sheet: Floats, stamp: float, offsets: Floats
) -> np.ndarray:
    sightings, count, later = np.empty(len(tracks), SIGHTING), 0, stamp - now.stamp
    half_turns = half_turn_in(later + offsets[0], now), half_turn_in(later + offsets[1], now)
    stamped_turn = half_turn_in(later, now)
    for row, track in enumerate(tracks):
        place = along(track["place"] - now.origin, now.heading)
        velocity = along(track["velocity"], now.heading)
        by_radar = now.stamp - track["measured"] > LOST_AFTER
        step, half_turn = later + offsets[int(by_radar)], half_turns[int(by_radar)]
        centre = seen_from(place + velocity * step, camera, now, step, half_turn)
        margin = min((BESIDE + diagonal(track["sides"]) / 2) / length(centre), camera.left)
        if not camera.right - margin < bearing_of(centre.real, centre.imag) < camera.left + margin:
            continue
        each, count = sightings[count], count + 1
        _copy_size(track, each)
        store(each["outline"], track["sides"])
        store(each["toward"], track["toward"])
        each["is_whole"], each["top"] = track["is_whole"], track["height"]
        each["id"], each["track"], each["place"] = track["id"], row, track["place"]
        each["by_radar"], each["lost"], each["slack"] = by_radar, track["lost"], 0.0
        each["centre"], each["swept"] = centre, along(place - camera.origin, camera.facing)
        each["stamped"] = seen_from(place + velocity * later, camera, now, later, stamped_turn)
        each["velocity"] = along(velocity, camera.facing) if track["moves"] else 0j
        each["heading"] = along(track["heading"], now.heading * camera.facing * half_turn * half_turn)
        each["ground"] = (ground_at(place, plane, sheet) if by_radar else track["ground"]) - camera.z
    return sightings[:count].copy()


@inner
def _copy_size(track: Record, each: Record) -> None:
    store(each["sides"], track["sides"])
    each["height"], each["unseen_height"] = track["height"], track["unseen_height"]
    each["lengthwise"] = track["lengthwise"]
