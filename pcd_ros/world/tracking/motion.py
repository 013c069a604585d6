"""Which tracks really move. A stretch of guard rail, or the lit part of a wall, only seems to."""

import numpy as np

from pcd_ros.compiled import Record, inner, kernel
from pcd_ros.world.geometry import along, length, unit
from pcd_ros.world.lidar.cells import Cells
from pcd_ros.world.moment import Moment
from pcd_ros.world.tracking.tracks import FRAGMENTARY, SETTLED, OpenTracks

SLOWEST = 0.5  # m/s
LONG_ENOUGH = 0.8  # s
FAR_ENOUGH = 1.5  # m, or its own length if that is more
TRAIL_WIDTH = 0.5  # m


@kernel
def follow_motion(tracks: OpenTracks, cells: Cells, now: Moment) -> None:
    """Count each hit, and set `moves` where Doppler or a steady path shows it. `cells` are this sweep's."""
    for track in tracks:
        track["hits"] += track["seen"] == now.stamp
        if not now.speed_known:
            _watch_anew(track, now)
        elif _seems_to_stand(track, now):
            track["moves"] = False
            _watch_anew(track, now)
        elif not track["moves"] and track["seen"] == now.stamp:
            _look_for_travel(track, cells, now)


@inner
def _watch_anew(track: Record, now: Moment) -> None:
    track["moving_since"], track["moving_from"] = now.stamp, track["place"]


@inner
def _seems_to_stand(track: Record, now: Moment) -> bool:
    is_slow = length(track["velocity"]) < SLOWEST
    return is_slow or track["jumped"] == now.stamp or (track["completeness"] < FRAGMENTARY and track["doppler"] <= 0)


@inner
def _look_for_travel(track: Record, cells: np.ndarray, now: Moment) -> None:
    path, extent = track["place"] - track["moving_from"], max(track["sides"][0], track["sides"][1])
    is_steady = 2 * track["hits"] * now.step > now.stamp - track["born"]  # a radar's ghosts come and go
    if not (is_steady and now.stamp - track["moving_since"] > LONG_ENOUGH and length(path) > FAR_ENOUGH):
        return
    if track["doppler"] > SETTLED or track["is_whole"]:
        track["moves"] = True
    elif track["measured"] == now.stamp and length(path) > extent + 2 * TRAIL_WIDTH:
        place = along(track["place"] - now.origin, now.heading)
        track["moves"] = _left_nothing(cells, place, -along(path, now.heading), extent)
        if not track["moves"]:
            _watch_anew(track, now)


@inner
def _left_nothing(cells: np.ndarray, place: complex, back: complex, extent: float) -> bool:
    """Whether the way back to where it started is free now. Behind a column of points on a wall there is more wall."""
    direction, first = unit(back), extent / 2 + 2 * TRAIL_WIDTH
    free = True
    for cell in cells:
        local = along(cell["place"] - place, direction)
        free &= not (first < local.real < max(length(back), first) + TRAIL_WIDTH and abs(local.imag) < TRAIL_WIDTH)
    return free
