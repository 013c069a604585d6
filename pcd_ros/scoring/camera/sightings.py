"""Sightings: the tracks as they stood in one camera's view when an image was taken.

A sighting keeps what was measured, so that it can be completed again once the object's kind and size are known.
"""

from __future__ import annotations

import cmath
from typing import Annotated

import numpy as np

from pcd_ros.compiled import Floats, Matrix, Record, array_of, inner, kernel
from pcd_ros.world.geometry import along, bearing_of, length
from pcd_ros.world.kinds import MOST_KINDS
from pcd_ros.world.lidar.ground import ground_at
from pcd_ros.world.tracking.tracks import BOX, Tracks

LASTS = 0.35  # s for which a track's last measurement still places it
BESIDE = 3.0  # m outside the view, so that an object cut by the image's border is seen to be cut
BY_RADAR = 3  # the group of what only a radar places; the others are thirds of the view

SIGHTING = np.dtype(
    [
        *BOX,  # in the view frame
        ("centre", np.complex128),  # of its outline when the image was taken
        ("swept", np.complex128),  # and when the sweep was, with which its occlusion is judged
        ("stamped", np.complex128),  # and by the stamps alone
        ("place", np.complex128),  # on the ground
        ("velocity", np.complex128),  # over the ground
        ("group", np.int64),  # that shares one timing
        ("lost", np.bool_),  # no sensor has had it lately
        ("track", np.int64),  # its row in the snapshot
        ("fit", np.float32, MOST_KINDS),
        ("kind", np.int64),
    ],
    align=True,
)
Sightings = Annotated[np.ndarray, array_of(SIGHTING)]


@inner
def seen_from(
    place: complex, camera: complex, facing: complex, velocity: complex, turn_rate: float, step: float
) -> complex:
    """A place in base_frame, in the view frame after we have driven on for `step` seconds."""
    half_turn = cmath.exp(0.5j * turn_rate * step)
    return along(along(place - velocity * step * half_turn, half_turn * half_turn) - camera, facing)


@kernel
def sight(
    tracks: Tracks, origin: complex, heading: complex, velocity: complex, turn_rate: float, stamp: float,
    camera: complex, camera_z: float, facing: complex, right: float, left: float, plane: Floats, sheet: Floats,
    later: float, offsets: Matrix,
) -> np.ndarray:  # fmt: skip
    """The tracks in view of an image that is stamped `later` than the snapshot, given each group's timing."""
    sightings, count = np.zeros(len(tracks), SIGHTING), 0
    for row, track in enumerate(tracks):
        place, own = (
            along(track["place"] + track["outline_offset"] - origin, heading),
            along(track["velocity"], heading),
        )
        swept = along(place - camera, facing)
        bearing = bearing_of(swept.real, swept.imag)
        by_lidar = stamp - track["measured"] <= LASTS or track["boxed"]
        group = min(max(int(3 * (bearing - right) / (left - right)), 0), 2) if by_lidar else BY_RADAR
        step = later + offsets[group, 0]
        centre = seen_from(
            place + own * (step + offsets[group, 1] * track["moves"]), camera, facing, velocity, turn_rate, step
        )
        bearing, margin = bearing_of(centre.real, centre.imag), (BESIDE + length(track["sides"]) / 2) / length(centre)
        if not right - min(margin, 0.5) < bearing < left + min(margin, 0.5):
            continue
        # 3D boxes show nothing of walls and hedges. That an object is behind one shows only in a weak box, or in none.
        each, lost = sightings[count], track["measured"] < stamp if track["boxed"] else stamp - track["seen"] > LASTS
        _copy_box(track, each)
        each["centre"], each["swept"], each["velocity"] = centre, swept, along(own, facing) * track["moves"]
        each["place"] = track["place"]
        each["stamped"] = seen_from(place + own * later, camera, facing, velocity, turn_rate, later)
        each["heading"] = along(track["heading"], heading * facing * cmath.exp(1j * turn_rate * step))
        each["ground"] = (track["ground"] if by_lidar else ground_at(place, plane, sheet)) - camera_z
        each["group"], each["lost"], each["track"], each["kind"] = (
            group,
            lost,
            row,
            track["kind"],
        )
        for kind in range(MOST_KINDS):
            each["fit"][kind] = track["fit"][kind]
        count += 1
    return sightings[:count].copy()


@inner
def _copy_box(track: Record, each: Record) -> None:
    each["id"], each["sides"], each["height"] = track["id"], track["sides"], track["height"]
    each["unseen_height"], each["outline"], each["toward"] = track["unseen_height"], track["outline"], track["toward"]
    each["lengthwise"], each["boxed"] = track["lengthwise"], track["boxed"]
