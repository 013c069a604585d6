"""Which tracks really move. A stretch of guard rail, or the lit part of a wall, only seems to."""

import numpy as np

from pcd_ros.compiled import Record, inner
from pcd_ros.world.geometry import along, length, unit

SLOWEST = (0.5, 0.01)  # m/s; and more for each metre, since an error in our turn rate sweeps far things sideways
LONG_ENOUGH = 0.8  # s
FAR_ENOUGH = 1.5  # m, or its own length if that is more
FRAGMENTARY = 0.5  # wholeness; any path can be drawn through fragments
AUDIBLE = 2.0  # m/s along the line of sight that Doppler would show; what crosses it seems to stand
DOPPLER_RETURNS = 4
TRAIL_WIDTH = 0.5  # m


@inner
def judge_motion(
    track: Record, cells: np.ndarray, origin: complex, heading: complex, stamp: float, step: float
) -> None:
    """Set `moves` where Doppler or a steady path shows it. `cells` are this sweep's obstacles."""
    sight, velocity = track["place"] - origin, track["velocity"]
    slow = length(velocity) < SLOWEST[0] + SLOWEST[1] * length(sight)
    denied = track["doppler"] < -1 and abs(along(velocity, unit(sight)).real) > AUDIBLE
    if slow or denied or track["jumped"] == stamp or (track["wholeness"] < FRAGMENTARY and track["doppler"] <= 0):
        track["moves"], track["moving_since"], track["moving_from"] = False, stamp, track["place"]
    path, extent = track["place"] - track["moving_from"], max(track["sides"].real, track["sides"].imag)
    steady = 2 * track["hits"] * step > stamp - track["born"]  # a radar's ghosts come and go
    ready = (
        steady and track["seen"] == stamp and stamp - track["moving_since"] > LONG_ENOUGH and length(path) > FAR_ENOUGH
    )
    if track["moves"] or not ready:
        return
    if track["doppler"] >= DOPPLER_RETURNS or track["boxed"]:
        track["moves"] = True
    elif track["measured"] == stamp and length(path) > extent + 2 * TRAIL_WIDTH:
        track["moves"] = _left_nothing(cells, along(sight, heading), -along(path, heading), extent)
        if not track["moves"]:
            track["moving_since"], track["moving_from"] = stamp, track["place"]


@inner
def _left_nothing(cells: np.ndarray, place: complex, back: complex, extent: float) -> bool:
    """Whether the way back to where it started is free now."""
    direction, first = unit(back), extent / 2 + 2 * TRAIL_WIDTH
    free = True
    for cell in cells:
        local = along(cell["place"] - place, direction)
        free &= not (first < local.real < max(length(back), first) + TRAIL_WIDTH and abs(local.imag) < TRAIL_WIDTH)
    return free
