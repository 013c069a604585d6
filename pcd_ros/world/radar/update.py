"""One radar scan into the tracks. Doppler always counts; the coarse place only where the LiDAR has none."""

import math

import numpy as np

from pcd_ros.compiled import Record, inner, kernel
from pcd_ros.world.geometry import along, half_extents, length, unit
from pcd_ros.world.kinds import BUILT_IN
from pcd_ros.world.lidar.update import NEW_SPEED_SMALL, WALL_RADIUS
from pcd_ros.world.radar.returns import Blips
from pcd_ros.world.tracking.tracks import GATE, NEW_SPEED, OpenTracks, correct, correct_place, start, variances

RANGE_NOISE = 0.6  # m; a return comes from the bumper or from an axle
SIDEWAYS_NOISE = (0.4, 0.011)  # m, and more for each metre
SPEED_NOISE = 0.4  # m/s
LIDAR_FIRST = 3.0  # squared deviations by which a track with points is preferred
DOPPLER_COUNT = (-3.0, 8.0)  # its limits, so that a track which stops or starts is soon known to
CAR = BUILT_IN[0].typical


@inner
def sideways_noise(distance: float) -> float:
    """The deviation of a return across the line of sight, in metres."""
    return SIDEWAYS_NOISE[0] + SIDEWAYS_NOISE[1] * distance


@kernel
def add_blips(
    tracks: OpenTracks, used: int, blips: Blips, road: complex, stamp: float, delay: float, lidar_sees: float
) -> int:
    """Update the tracks from blips that come nearest first, and return the number of rows then in use."""
    nearest, aside, count = np.full(len(tracks), -1), np.zeros(len(tracks)), np.zeros(len(tracks))
    known = used
    for at, blip in enumerate(blips):
        row, least = -1, math.inf
        for other in range(known):
            offset = blip["place"] - tracks[other]["place"] - tracks[other]["velocity"] * delay
            cost = _cost(tracks[other], blip, offset, stamp) if length(offset) < WALL_RADIUS else math.inf
            if cost < least:
                row, least = other, cost
        if (
            row < 0
            and (blip["moving"] or length(blip["sight"]) > lidar_sees)
            and not _follows(blips, nearest[known:used], blip)
        ):
            speed = NEW_SPEED if blip["moving"] else complex(NEW_SPEED_SMALL, NEW_SPEED_SMALL)
            start(tracks[used], blip["place"], road, speed, stamp)
            row, used = used, used + 1
        if row >= 0:
            nearest[row] = at if nearest[row] < 0 else nearest[row]
            aside[row] += along(blip["place"] - blips[nearest[row]]["place"], unit(blips[nearest[row]]["sight"])).imag
            count[row] += 1
    for row in range(used):
        if nearest[row] >= 0:
            _measure(tracks[row], blips[nearest[row]], aside[row] / count[row], stamp, delay)
    return used


@inner
def _cost(track: Record, blip: Record, offset: complex, stamp: float) -> float:
    sight = unit(blip["sight"])
    apart, half = along(offset, sight), half_extents(track["heading"], track["sides"], sight)
    behind = max(CAR[0] - 2 * half.real, 0.0) * blip["moving"]  # the body beyond a rear face
    ahead = apart.real - min(max(apart.real, 0.0), behind)
    variance = variances(track, 0, sight) + complex(RANGE_NOISE**2, sideways_noise(length(blip["sight"])) ** 2)
    speed_variance = variances(track, 2, sight).real + (2 * SPEED_NOISE) ** 2
    miss = (
        max(abs(ahead) - half.real, 0.0) ** 2 / variance.real
        + max(abs(apart.imag) - half.imag, 0.0) ** 2 / variance.imag
    )
    miss += (blip["speed"] - along(track["velocity"], sight).real) ** 2 / speed_variance
    if miss > GATE:
        return math.inf
    return miss + math.log(variance.real * variance.imag * speed_variance) - LIDAR_FIRST * (track["measured"] == stamp)


@inner
def _follows(blips: np.ndarray, founders: np.ndarray, blip: Record) -> bool:
    """Whether a blip can be from the same vehicle as a nearer one that has just started a track."""
    follows = False
    for at in founders:
        apart = along(blip["place"] - blips[at]["place"], unit(blips[at]["sight"]))
        near = apart.real < CAR[0] and abs(apart.imag) < CAR[1] + sideways_noise(length(blip["sight"]))
        follows |= near and abs(blip["speed"] - blips[at]["speed"]) < 4 * SPEED_NOISE
    return follows


@inner
def _measure(track: Record, blip: Record, aside: float, stamp: float, delay: float) -> None:
    sight = unit(blip["sight"])
    if track["measured"] != stamp:
        place = blip["place"] + complex(half_extents(track["heading"], track["sides"], sight).real, aside) * sight
        correct_place(track, place, sight, complex(RANGE_NOISE, sideways_noise(length(blip["sight"]))), delay)
    correct(track, 0j, sight, blip["speed"], SPEED_NOISE)
    track["doppler"] = min(max(track["doppler"] + (1 if blip["moving"] else -1), DOPPLER_COUNT[0]), DOPPLER_COUNT[1])
    track["seen"] = stamp
