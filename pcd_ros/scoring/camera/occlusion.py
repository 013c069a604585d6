"""What hides what from one camera. Obstacles stand on the ground, so all behind one and below its top is hidden.

That also closes the gaps between a sparse LiDAR's beams, and the windows from which nothing returns.
"""

from __future__ import annotations

import math
from typing import Annotated

import numpy as np

from pcd_ros.compiled import Record, array_of, as_table, inner, kernel
from pcd_ros.scoring.camera.sightings import Sightings
from pcd_ros.scoring.camera.view import Placement
from pcd_ros.world.geometry import Pair, along, bearing_of, distance_to_box, half_extents, length, unit
from pcd_ros.world.kinds import KindTable
from pcd_ros.world.lidar.cells import Cells
from pcd_ros.world.lidar.clusters import OWN_MARGIN
from pcd_ros.world.tracking.size import BETWEEN_RETURNS, completed
from pcd_ros.world.tracking.state import SHORTEST_VEHICLE
from pcd_ros.world.tracking.tracks import State, Tracks
from pcd_ros.world.world import Snapshot

PROBES = 16  # bearings across an object at which what stands in front is looked up
WIDEST = 0.06  # rad; a wider occluder is listed in parts, so that those before an object are quickly found
SORTED = 0.01  # rad; to count occluders into steps as wide as this is far quicker than to sort them
BEHIND = 0.3  # rad from straight behind, where bearings wrap, within which an occluder is listed on both sides
SILHOUETTE = 0.88  # of a road user's box, in each direction, that hides what is behind it
OPACITY_OF_PEOPLE = 0.5  # of their silhouette, on foot or on a cycle; the rest is air between limbs

OCCLUDER = np.dtype(
    [
        ("right", np.float32),  # the bearings of its edges
        ("left", np.float32),
        ("place", np.complex64),
        ("distance", np.float32),
        ("slope", np.float32),  # its top over its distance
        ("opacity", np.float32),  # the share that it hides of what is behind it
        ("id", np.int64),  # of the road user that it is; 0 for a cell of the sweep
    ]
)
Occluders = Annotated[np.ndarray, array_of(OCCLUDER)]
NO_OCCLUDERS = np.zeros(0, OCCLUDER)


@inner
def span_of(centre: complex, heading: complex, sides: Pair) -> Pair:
    """The bearings of a box's right and left edge, from the origin."""
    sight, right, left = unit(centre), math.inf, -math.inf
    for first in (-sides[0], sides[0]):
        for second in (-sides[1], sides[1]):
            corner = along(centre + complex(first, second) / 2 * heading, sight)
            bearing = bearing_of(corner.real, corner.imag)
            right, left = min(right, bearing), max(left, bearing)
    middle = bearing_of(centre.real, centre.imag)
    return middle + right, middle + left


def occluders_of(snapshot: Snapshot, sightings: np.ndarray, kinds: np.ndarray, view: Placement) -> np.ndarray:
    """The cells in view, and the whole boxes of road users, whose glass and dark paint the LiDAR does not see.

    They are in order of their right edge, to within SORTED.
    """
    return as_table(_listed(snapshot.cells, sightings, snapshot.tracks, kinds, view), OCCLUDER)


@kernel
def _listed(cells: Cells, sightings: Sightings, tracks: Tracks, kinds: KindTable, camera: Placement) -> np.ndarray:
    occluders, count = np.empty(3 * len(cells) + 64 * len(sightings), OCCLUDER), 0
    for sighting in sightings:
        track = tracks[sighting["track"]]
        if _hides_with_its_box(track):
            shift, whole, height = completed(sighting, sighting["outline"], kinds[track["kind"]])
            centre, heading = sighting["swept"] + shift, sighting["heading"]
            sides, top = (whole[0] * SILHOUETTE, whole[1] * SILHOUETTE), sighting["ground"] + height * SILHOUETTE
            run = distance_to_box(centre, heading, sides) if top > 0 else length(centre)
            span, is_solid = span_of(centre, heading, sides), max(whole) > SHORTEST_VEHICLE
            count = _add(
                occluders, count, span, centre, top / run, sighting["id"], 1.0 if is_solid else OPACITY_OF_PEOPLE
            )
    widest = math.cos(min(max(-camera.right, camera.left) + 2 * WIDEST, math.pi))
    for cell in cells:
        place = along(cell["place"] - camera.origin, camera.facing)
        distance = length(place)
        if place.real > widest * distance:
            bearing = bearing_of(place.real, place.imag)
            half = ((cell["left"] - cell["right"]) * cell["distance"] / distance + BETWEEN_RETURNS / 2) / 2
            slope = (cell["ground"] + cell["height"] - camera.z) / distance
            count = _add(occluders, count, (bearing - half, bearing + half), place, slope, 0, 1.0)
    return _in_order(occluders[:count])


@inner
def _in_order(occluders: np.ndarray) -> np.ndarray:
    steps, first = np.empty(len(occluders), np.int64), np.zeros(int(2 * math.tau / SORTED) + 2, np.int64)
    for at, each in enumerate(occluders):
        steps[at] = (min(max(each["right"], -math.tau), math.tau) + math.tau) / SORTED
        first[steps[at] + 1] += 1
    for step in range(1, len(first)):
        first[step] += first[step - 1]
    ordered = np.empty(len(occluders), OCCLUDER)
    for at, each in enumerate(occluders):
        ordered[first[steps[at]]] = each
        first[steps[at]] += 1
    return ordered


@inner
def _hides_with_its_box(track: Record) -> bool:
    """A box that came whole has no cells to stand in for it, before it is a road user or while it flickers."""
    if track["is_whole"]:
        return track["state"] >= State.OBSTACLE
    return track["state"] >= State.LIKELY_ROAD_USER and not track["lost"]


@inner
def _add(occluders: np.ndarray, count: int, span: Pair, place: complex, slope: float, own: int, opacity: float) -> int:
    count = _add_parts(occluders, count, span, place, slope, own, opacity)
    if abs(span[0] + span[1]) / 2 > math.pi - BEHIND:
        turn = math.copysign(math.tau, span[0] + span[1])
        count = _add_parts(occluders, count, (span[0] - turn, span[1] - turn), place, slope, own, opacity)
    return count


@inner
def _add_parts(
    occluders: np.ndarray, count: int, span: Pair, place: complex, slope: float, own: int, opacity: float
) -> int:
    right, distance = span[0], length(place)
    while right < span[1] and count < len(occluders):
        each, count = occluders[count], count + 1
        each["right"], each["left"], each["distance"] = right, min(right + WIDEST, span[1]), distance
        each["slope"], each["place"], each["id"], each["opacity"] = slope, place, own, opacity
        right += WIDEST
    return count


@inner
def hidden_share(occluders: np.ndarray, sighting: Record, centre: complex, sides: Pair, height: float) -> float:
    """How much of a sighting, as a box of this place and size, lies below the tops of what stands in front of it."""
    if not len(occluders):
        return 0.0
    heading = sighting["heading"]
    right, left = span_of(centre, heading, sides)
    distance, per_radian, hidden = length(centre), PROBES / (left - right), np.zeros(PROBES)
    near = max(distance - half_extents(heading, sides, unit(centre))[0], OWN_MARGIN)
    for each in occluders[_first_from(occluders, right - WIDEST - SORTED) :]:
        if each["right"] > left + SORTED:
            break
        in_front = each["left"] > right and each["distance"] < distance and each["id"] != sighting["id"]
        if in_front and distance_to_box(each["place"] - centre, heading, sides) > OWN_MARGIN:
            first, last = round((each["right"] - right) * per_radian), round((each["left"] - right) * per_radian)
            share = each["opacity"] * min((each["slope"] * near - sighting["ground"]) / height, 1.0)
            for probe in range(max(first, 0), min(last, PROBES)):
                hidden[probe] = max(hidden[probe], share)
    return hidden.sum() / PROBES


@inner
def _first_from(occluders: np.ndarray, bearing: float) -> int:
    """The first whose right edge is at a bearing or left of it, give or take SORTED."""
    low, high = 0, len(occluders)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if occluders[middle]["right"] < bearing else (low, middle)
    return low
