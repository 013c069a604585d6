"""The constant-velocity Kalman filter of one track. Its state is x and y of the place, and then of the velocity."""

from __future__ import annotations

import math

import numpy as np

from pcd_ros.compiled import Record, inner
from pcd_ros.world.ego import ROLLING
from pcd_ros.world.geometry import Pair, along, length
from pcd_ros.world.tracking.tracks import NO_LABEL

PLACE, VELOCITY = 0, 2  # where each begins in the state
ACCELERATION = 2.0  # m/s^2 over one second, of traffic
ACCELERATION_AT_REST = 0.8  # of what stands: mostly the error in our own motion
DRIVING = (14.0, 4.0)  # m/s along and across the road: the deviation of the velocity of what is first seen
WALKING = (2.5, 2.5)  # the same of what is too small for a vehicle; else each post would be paired with the next


@inner
def start(track: Record, place: complex, heading: complex, speeds: Pair, stamp: float) -> None:
    """Begin a track in an empty row. `speeds` is the deviation of its velocity along and across `heading`."""
    track["place"] = track["moving_from"] = place
    track["heading"], track["label"] = heading, NO_LABEL
    track["born"] = track["seen"] = track["moving_since"] = stamp
    track["measured"] = track["jumped"] = -math.inf
    covariance, one, other = track["covariance"], heading * speeds[0], 1j * heading * speeds[1]
    covariance[0, 0] = covariance[1, 1] = DRIVING[0] ** 2  # so wide that the first measurement sets the place
    covariance[2, 2], covariance[3, 3] = one.real**2 + other.real**2, one.imag**2 + other.imag**2
    covariance[2, 3] = covariance[3, 2] = one.real * one.imag + other.real * other.imag


@inner
def predict(track: Record, step: float, was_seen: bool) -> None:
    """Move on by `step` seconds. What stood when it went out of sight is looked for where it stood."""
    track["place"] += track["velocity"] * step
    acceleration = ACCELERATION
    if length(track["velocity"]) < ROLLING / 2:
        acceleration = ACCELERATION_AT_REST if was_seen else 0.0
    covariance, noise = track["covariance"], acceleration**2 * step
    for axis in range(2):
        speed = VELOCITY + axis
        for other in range(4):
            covariance[axis, other] += step * covariance[speed, other]
        for other in range(4):
            covariance[other, axis] += step * covariance[other, speed]
        covariance[axis, axis] += noise * step * step / 3
        covariance[axis, speed] += noise * step / 2
        covariance[speed, axis] += noise * step / 2
        covariance[speed, speed] += noise


@inner
def correct(track: Record, on_place: complex, on_velocity: complex, value: float, noise: float) -> None:
    """Take in one measurement of the place along `on_place` plus the velocity along `on_velocity`."""
    covariance, probe = track["covariance"], (on_place.real, on_place.imag, on_velocity.real, on_velocity.imag)
    spread = (
        _dot(covariance[0], probe),
        _dot(covariance[1], probe),
        _dot(covariance[2], probe),
        _dot(covariance[3], probe),
    )
    variance = noise**2
    for row in range(4):
        variance += probe[row] * spread[row]
    innovation = value - along(track["place"], on_place).real - along(track["velocity"], on_velocity).real
    track["place"] += complex(spread[0], spread[1]) * (innovation / variance)
    track["velocity"] += complex(spread[2], spread[3]) * (innovation / variance)
    for row in range(4):
        for column in range(4):
            covariance[row, column] -= spread[row] * spread[column] / variance


@inner
def _dot(row: np.ndarray, probe: tuple[float, float, float, float]) -> float:
    return row[0] * probe[0] + row[1] * probe[1] + row[2] * probe[2] + row[3] * probe[3]


@inner
def correct_place(track: Record, place: complex, heading: complex, noise: Pair, delay: float) -> None:
    """Take in where it was `delay` seconds after the cycle's stamp, with the noise along and across a heading."""
    local = along(place, heading)
    correct(track, heading, heading * delay, local.real, noise[0])
    correct(track, 1j * heading, 1j * heading * delay, local.imag, noise[1])


@inner
def variances(track: Record, of: int, direction: complex) -> Pair:
    """Of its PLACE or its VELOCITY, along and across a direction."""
    covariance, x, y = track["covariance"], direction.real, direction.imag
    xx, xy, yy = covariance[of, of], covariance[of, of + 1], covariance[of + 1, of + 1]
    ahead = xx * x * x + 2 * xy * x * y + yy * y * y
    return ahead, xx + yy - ahead
