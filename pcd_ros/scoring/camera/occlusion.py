"""What hides what from one camera. Obstacles stand on the ground, so all behind one and below its top is hidden.

That also closes the gaps between a sparse LiDAR's beams, and the windows from which nothing returns.
"""

from __future__ import annotations

import math
from typing import Annotated

import numpy as np

from pcd_ros.compiled import array_of, inner, kernel
from pcd_ros.scoring.camera.sightings import Sightings
from pcd_ros.scoring.camera.view import View
from pcd_ros.world.geometry import along, bearing_of, distance_to_box, half_extents, length, unit
from pcd_ros.world.kinds import KindTable
from pcd_ros.world.lidar.cells import Cells
from pcd_ros.world.tracking.state import BOX_WORTH, SUSPECTED
from pcd_ros.world.tracking.tracks import Tracks, completed
from pcd_ros.world.world import Snapshot

PROBES = 16  # bearings across an object at which what stands in front is looked up
WIDEST = 0.06  # rad; a wider occluder is listed in parts, so that those before an object are quickly found
LIDAR_STEP = 0.004  # rad that a return stands for
SILHOUETTE = 0.88  # of a road user's box, in each direction, that hides what is behind it
OWN_MARGIN = 0.4  # m around an object's box in which returns are its own

OCCLUDER = np.dtype(
    [
        *(
            (name, np.float32) for name in ("right", "left", "distance", "slope", "x", "y")
        ),  # slope: its top over its distance
        ("id", np.int64),  # of the road user that it is; 0 for a cell of the sweep
    ]
)
Occluders = Annotated[np.ndarray, array_of(OCCLUDER)]


@inner
def span_of(centre: complex, heading: complex, sides: complex) -> tuple[float, float]:
    """The bearings of a box's right and left edge, from the origin."""
    sight, right, left = unit(centre), math.inf, -math.inf
    for corner in (sides, -sides, sides.conjugate(), -sides.conjugate()):
        local = along(centre + corner / 2 * heading, sight)
        bearing = bearing_of(local.real, local.imag)
        right, left = min(right, bearing), max(left, bearing)
    middle = bearing_of(centre.real, centre.imag)
    return middle + right, middle + left


def occluders_of(snapshot: Snapshot, sightings: np.ndarray, kinds: np.ndarray, view: View) -> np.ndarray:
    """The cells in view, and the whole boxes of road users, whose glass and dark paint the LiDAR does not see.

    They are in order of their right edge.
    """
    occluders = _listed(
        snapshot.cells, sightings, snapshot.tracks, kinds, view.origin, view.z, view.facing, *view.bearings
    )
    return occluders.take(occluders["right"].copy().argsort())


@kernel
def _listed(
    cells: Cells, sightings: Sightings, tracks: Tracks, kinds: KindTable, camera: complex, camera_z: float,
    facing: complex, right: float, left: float,
) -> np.ndarray:  # fmt: skip
    occluders, count = np.empty(2 * len(cells) + 64 * len(sightings), OCCLUDER), 0
    for sighting in sightings:
        track = tracks[sighting["track"]]
        # A 3D box has no cells to stand in for it, before it is confirmed or while it flickers.
        by_box = track["boxed"] and (track["certainty"] + track["support"] > 0 or BOX_WORTH[track["rank"]] == 1)
        if by_box or (track["certainty"] >= SUSPECTED and not sighting["lost"]):
            shift, sides, height = completed(sighting, kinds[sighting["kind"]])
            centre, sides, top = sighting["swept"] + shift, sides * SILHOUETTE, sighting["ground"] + height * SILHOUETTE
            run = max(distance_to_box(centre, sighting["heading"], sides), 0.1) if top > 0 else length(centre)
            count = _add(
                occluders, count, span_of(centre, sighting["heading"], sides), centre, top / run, sighting["id"]
            )
    widest = math.cos(min(max(-right, left) + 4 * WIDEST, math.pi))
    for cell in cells:
        place = along(cell["place"] - camera, facing)
        distance = length(place)
        if place.real > widest * distance and not cell["bottom"] > kinds[0]["most"][2]:  # a car shows under a branch
            bearing = bearing_of(place.real, place.imag)
            half = ((cell["left"] - cell["right"]) * cell["distance"] / distance + LIDAR_STEP) / 2
            slope = (cell["ground"] + cell["height"] - camera_z) / distance
            count = _add(occluders, count, (bearing - half, bearing + half), place, slope, 0)
    return occluders[:count]


@inner
def _add(occluders: np.ndarray, count: int, span: tuple[float, float], place: complex, slope: float, own: int) -> int:
    right = span[0]
    while right < span[1] and count < len(occluders):
        each, count = occluders[count], count + 1
        each["right"], each["left"], each["distance"] = right, min(right + WIDEST, span[1]), length(place)
        each["slope"], each["x"], each["y"], each["id"] = slope, place.real, place.imag, own
        right += WIDEST
    return count


@inner
def hidden_share(
    occluders: np.ndarray, own: int, centre: complex, heading: complex, sides: complex, ground: float, height: float
) -> float:
    """How much of a box lies below the tops of what stands in front of it."""
    right, left = span_of(centre, heading, sides)
    distance, per_radian, slopes = length(centre), PROBES / (left - right), np.full(PROBES, -np.inf)
    low, high = 0, len(occluders)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if occluders[middle]["right"] < right - WIDEST else (low, middle)
    for each in occluders[low:]:
        if each["right"] > left:
            break
        before = each["left"] > right and each["distance"] < distance and each["id"] != own
        if before and distance_to_box(complex(each["x"], each["y"]) - centre, heading, sides) > OWN_MARGIN:
            first, last = (each["right"] - right) * per_radian, (each["left"] - right) * per_radian
            for probe in range(max(int(first + 0.5), 0), min(int(last + 0.5), PROBES)):
                slopes[probe] = max(slopes[probe], each["slope"])
    near, hidden = distance - half_extents(heading, sides, unit(centre)).real, 0.0
    for slope in slopes:
        hidden += min(max((slope * max(near, 0.1) - ground) / max(height, 0.01), 0.0), 1.0)
    return hidden / PROBES
