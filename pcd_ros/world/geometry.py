"""Places on the ground are complex numbers, x + iy, so that a turn is a product. A heading has length 1.

A box has two level axes, the first along its heading. What it has for each axis, such as its sides, is a `Pair`.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from pcd_ros.compiled import inner

Pair = tuple[float, float]
Places = TypeVar("Places", complex, np.ndarray)


@dataclass(frozen=True)
class Pose:
    """A frame's place and heading in another."""

    origin: complex = 0j
    heading: complex = 1 + 0j

    def outward(self, places: Places) -> Places:
        """Places in this frame, in the other."""
        return self.origin + places * self.heading

    def inward(self, places: Places) -> Places:
        """Places in the other frame, in this one."""
        return (places - self.origin) / self.heading


def places_of(coordinates: np.ndarray) -> np.ndarray:
    """(N, 2) coordinates as (N,) places."""
    return np.ascontiguousarray(coordinates, np.float64).view(np.complex128)[:, 0]


@inner
def length(vector: complex) -> float:
    """Like `abs`, without its slow guard against overflow."""
    return math.sqrt(vector.real * vector.real + vector.imag * vector.imag)


@inner
def unit(vector: complex) -> complex:
    """The heading of a vector; that of the x axis for one of no length."""
    size = length(vector)
    return complex(vector.real / size, vector.imag / size) if size > 0 else 1 + 0j


@inner
def along(vector: complex, heading: complex) -> complex:
    """A vector's parts along a heading and to the left of it."""
    return vector * heading.conjugate()


@inner
def bearing_of(x: float, y: float) -> float:
    """`atan2` to 0.0002 rad, by a polynomial that the processor can run on many points at once."""
    ratio = (abs(y) - abs(x)) / (abs(y) + abs(x) + np.float32(1e-12))
    square = ratio * ratio
    series = (np.float32(-0.0389929) * square + np.float32(0.1462766)) * square - np.float32(0.3211819)
    angle = np.float32(math.pi / 4) + (series * square + np.float32(0.9992150)) * ratio
    return math.copysign(np.float32(math.pi) - angle if x < 0 else angle, y)


@inner
def parts(vector: complex) -> Pair:
    """Its x and y."""
    return vector.real, vector.imag


@inner
def pair(field: np.ndarray) -> Pair:
    """The two numbers of a record's field."""
    return field[0], field[1]


@inner
def store(field: np.ndarray, values: Any) -> None:
    """Set the two numbers of a record's field."""
    field[0], field[1] = values[0], values[1]


@inner
def diagonal(sides: Any) -> float:
    """Of a box."""
    return length(complex(sides[0], sides[1]))


@inner
def distance_to_box(offset: complex, heading: complex, sides: Pair) -> float:
    """From a place, `offset` from the centre of a box, to the box's nearest point."""
    local = along(offset, heading)
    return length(complex(max(abs(local.real) - sides[0] / 2, 0.0), max(abs(local.imag) - sides[1] / 2, 0.0)))


@inner
def half_extents(heading: complex, sides: Pair, direction: complex) -> Pair:
    """Half of a box's size along and across a direction."""
    turn = along(heading, direction)
    cosine, sine = abs(turn.real), abs(turn.imag)
    return (cosine * sides[0] + sine * sides[1]) / 2, (sine * sides[0] + cosine * sides[1]) / 2


@inner
def sign(value: float) -> float:
    """1, 0 or -1."""
    return 1.0 if value > 0 else -1.0 if value < 0 else 0.0
