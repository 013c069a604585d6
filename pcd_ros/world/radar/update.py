"""One radar scan into the tracks. Doppler always counts; the coarse place only where the LiDAR has none."""

import math

import numpy as np

from pcd_ros.compiled import Record, inner, kernel
from pcd_ros.world.geometry import along, half_extents, length, pair, unit
from pcd_ros.world.kinds import A_CAR, LENGTH
from pcd_ros.world.lidar.pairing import WALL_RADIUS
from pcd_ros.world.moment import Moment
from pcd_ros.world.radar.returns import Returns
from pcd_ros.world.radar.scans import SPEED_NOISE
from pcd_ros.world.tracking.kalman import DRIVING, PLACE, VELOCITY, correct, correct_place, start, variances
from pcd_ros.world.tracking.tracks import GATE, LOST_AFTER, SETTLED, OpenTracks

PLACE_NOISE = 0.5  # m; a return comes from the bumper or from an axle
BEARING_NOISE = 0.01  # rad
MOST_DOPPLER = 8  # returns that count for a track's motion, so that one which stops is soon known to
CAR_LENGTH = A_CAR.typical[LENGTH]


@inner
def _sideways_noise(distance: float) -> float:
    """The deviation of a return across the line of sight, in metres."""
    return PLACE_NOISE + BEARING_NOISE * distance


@kernel
def add_returns(tracks: OpenTracks, used: int, returns: Returns, delay: float, now: Moment) -> int:
    """Update the tracks from returns that come nearest first, and give the number of rows then in use."""
    nearest, aside, count = np.full(len(tracks), -1), np.zeros(len(tracks)), np.zeros(len(tracks))
    known = used
    for at, each in enumerate(returns):
        row = _track_of(each, tracks[:known], delay, now)
        if row < 0 and (each["moving"] or length(each["sight"]) > now.lidar_sees):
            start(tracks[used], each["place"], now.heading, DRIVING, now.stamp)
            row, used = used, used + 1
        if row >= 0:
            if nearest[row] < 0:
                nearest[row] = at
            aside[row] += _from_nearer(each, returns[nearest[row]]).imag
            count[row] += 1
    for row in range(used):
        if nearest[row] >= 0:
            _measure(tracks[row], returns[nearest[row]], aside[row] / count[row], delay, now)
    return used


@inner
def _track_of(each: Record, tracks: np.ndarray, delay: float, now: Moment) -> int:
    row, least = -1, math.inf
    for other, track in enumerate(tracks):
        offset = each["place"] - track["place"] - track["velocity"] * delay
        is_near = length(offset) < WALL_RADIUS and (track["measured"] == now.stamp or _may_go_on(track, each, now))
        cost = _cost(track, each, offset) if is_near else math.inf
        if cost < least:
            row, least = other, cost
    return row


@inner
def _may_go_on(track: Record, each: Record, now: Moment) -> bool:
    """Whether a return may keep a track that this sweep does not have.

    Where the LiDAR would see it, only what moves may, and only without a break. What we have passed is looked for
    ever more widely, and must not follow stray returns.
    """
    if length(each["sight"]) > now.lidar_sees:
        return True
    last_held = track["measured"] if track["sweeps"] and not track["moves"] else track["seen"]
    return bool(each["moving"]) and now.stamp - last_held <= LOST_AFTER


@inner
def _cost(track: Record, each: Record, offset: complex) -> float:
    sight = unit(each["sight"])
    apart, (deep, wide) = along(offset, sight), half_extents(track["heading"], pair(track["sides"]), sight)
    behind = max(CAR_LENGTH - 2 * deep, 0.0) if each["moving"] else 0.0  # the body beyond a rear face
    ahead = apart.real - min(max(apart.real, 0.0), behind)
    predicted = variances(track, PLACE, sight)
    in_range, across = predicted[0] + PLACE_NOISE**2, predicted[1] + _sideways_noise(length(each["sight"])) ** 2
    in_speed = variances(track, VELOCITY, sight)[0] + (2 * SPEED_NOISE) ** 2
    miss = max(abs(ahead) - deep, 0.0) ** 2 / in_range + max(abs(apart.imag) - wide, 0.0) ** 2 / across
    miss += (each["speed"] - along(track["velocity"], sight).real) ** 2 / in_speed
    if miss > GATE:
        return math.inf
    return miss + math.log(in_range * across * in_speed)


@inner
def _from_nearer(each: Record, nearer: Record) -> complex:
    """Along and across the line of sight."""
    return along(each["place"] - nearer["place"], unit(nearer["sight"]))


@inner
def _measure(track: Record, nearest: Record, aside: float, delay: float, now: Moment) -> None:
    sight = unit(nearest["sight"])
    if track["measured"] != now.stamp:
        place = (
            nearest["place"] + complex(half_extents(track["heading"], pair(track["sides"]), sight)[0], aside) * sight
        )
        correct_place(track, place, sight, (PLACE_NOISE, _sideways_noise(length(nearest["sight"]))), delay)
    correct(track, 0j, sight, nearest["speed"], SPEED_NOISE)
    track["doppler"] = min(max(track["doppler"] + (1 if nearest["moving"] else -1), -SETTLED), MOST_DOPPLER)
    track["seen"] = now.stamp
