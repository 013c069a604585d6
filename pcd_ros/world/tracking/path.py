"""Which tracks are in our path, by their outline and their motion."""

import math

import numpy as np

from pcd_ros.compiled import Record, inner, kernel
from pcd_ros.world.ego import ROLLING
from pcd_ros.world.geometry import along, distance_to_box, half_extents, length, pair, unit
from pcd_ros.world.kinds import A_CAR, LENGTH, RUNNING, WIDTH
from pcd_ros.world.lidar.cells import Cells
from pcd_ros.world.lidar.clusters import OWN_MARGIN
from pcd_ros.world.moment import Moment
from pcd_ros.world.tracking.tracks import FEWEST_POINTS, FRAGMENTARY, OpenTracks, State

UNFORESEEN_BEND = 5e-4  # per metre; with it the path leaves a post 65 m ahead beside the road
UNSTEADY = 0.4  # of the present curvature, likewise, since no bend goes on for long
LANE_MARGIN = 0.9  # m on either side of the path, in which what stands is unlikely to be part of the street
CROSSING = 0.7  # m/s toward the path; less may be noise
ASKEW = 0.3  # of its speed along the path, likewise; that is a vehicle in the next lane
CROSSES_AFTER = 0.3  # s of steady motion from which it is believed
FORESIGHT = 3.0  # s for which it is expected to go on
A_CARS_HALF, A_CAR_LENGTH = A_CAR.typical[WIDTH] / 2, A_CAR.most[LENGTH]


@kernel
def follow_path(tracks: OpenTracks, cells: Cells, now: Moment, curvature: float, forward: float, width: float) -> None:
    """Bring `in_lane` and `in_the_way` up to date. `forward` is 1, or -1 in reverse."""
    on_the_path = _cells_on_the_path(cells, curvature, forward, width)
    for track in tracks:
        place = along(track["place"] - now.origin, now.heading)
        was_in_the_way, track["in_the_way"] = track["in_the_way"] > 0, 0.0
        if forward * place.real <= 0 or (curvature * place.imag > 1):  # behind us, or beyond a quarter turn
            continue
        aside, bend = _aside(place, curvature), (UNFORESEEN_BEND + UNSTEADY * abs(curvature)) * length(place) ** 2 / 2
        bend = 0.0 if track["state"] >= State.LIKELY_ROAD_USER else bend
        track["in_lane"] = track["in_lane"] + now.step if abs(aside) + bend < width / 2 + LANE_MARGIN else 0.0
        heading, direction = along(track["heading"], now.heading), unit(1 + 1j * curvature * place)
        half = half_extents(heading, pair(track["sides"]), direction)[1]
        if not track["sweeps"] and track["moves"]:  # a radar gives no outline
            half = A_CARS_HALF
        nearest = max(distance_to_box(place, heading, pair(track["sides"])), OWN_MARGIN)
        drift = _drift(track, direction * now.heading, nearest, now)
        right, left = aside - half + bend, aside + half - bend
        if right + min(drift, 0.0) > width / 2 or left + max(drift, 0.0) < -width / 2:
            continue
        has_cells = track["sweeps"] > 0 and not track["is_whole"] and len(cells) > 0
        if track["seen"] < now.stamp or (has_cells and not _is_steady(track, now)):
            track["in_the_way"] = nearest if was_in_the_way else 0.0  # such a track may go anywhere
        elif has_cells and not drift:  # the box around a curved hedge or a corner may cover a road that is free
            track["in_the_way"] = _nearest_within(on_the_path, place, heading, track)
        else:
            track["in_the_way"] = nearest


@inner
def _is_steady(track: Record, now: Moment) -> bool:
    """Whether this sweep has placed it. A stretch of raised ground, or of a wall, is another in each sweep."""
    is_large = max(track["sides"][0], track["sides"][1]) > A_CAR_LENGTH
    slides = is_large and now.speed_known and not track["moves"] and length(track["velocity"]) > ROLLING
    return track["measured"] == now.stamp and track["completeness"] >= FRAGMENTARY and not slides


@inner
def _cells_on_the_path(cells: np.ndarray, curvature: float, forward: float, width: float) -> np.ndarray:
    places, count = np.empty(len(cells), np.complex128), 0
    for cell in cells:
        if forward * cell["place"].real > 0 and abs(_aside(cell["place"], curvature)) < width / 2:
            places[count] = cell["place"]
            count += 1
    return places[:count]


@inner
def _aside(place: complex, curvature: float) -> float:
    """To the left of the path's middle."""
    bent = place.imag - curvature * (place.real**2 + place.imag**2) / 2
    return 2 * bent / (1 + length(1 + 1j * curvature * place))


@inner
def _drift(track: Record, direction: complex, distance: float, now: Moment) -> float:
    """How far it will have moved to the left of the path's `direction` when we get there."""
    velocity = along(track["velocity"], direction)
    is_small = max(track["sides"][0], track["sides"][1]) < 2 * A_CARS_HALF  # part of a wall seems to move with us
    has_set_off = is_small and length(velocity) < RUNNING and now.stamp - track["moving_since"] > CROSSES_AFTER
    is_placed = track["is_whole"] or track["points"] >= FEWEST_POINTS or not now.lidar_sees
    if not (is_placed and (track["moves"] or has_set_off)) or abs(velocity.imag) < CROSSING + ASKEW * abs(
        velocity.real
    ):
        return 0.0
    closing = max(length(now.velocity), ROLLING) - math.copysign(1.0, now.velocity.real) * velocity.real
    return velocity.imag * min(distance / closing, FORESIGHT) if closing > 0 else 0.0


@inner
def _nearest_within(places: np.ndarray, centre: complex, heading: complex, track: Record) -> float:
    """The distance of the nearest of them that is the track's; 0 if none is."""
    nearest = math.inf
    for place in places:
        if distance_to_box(place - centre, heading, pair(track["sides"])) < OWN_MARGIN:
            nearest = min(nearest, length(place))
    return nearest if nearest < math.inf else 0.0
