"""Places on the ground are complex numbers, x + iy, so that a turn is a product. A heading has length 1."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from pcd_ros.compiled import inner


@dataclass(frozen=True)
class Pose:
    """A frame's place and heading in another."""

    origin: complex = 0j
    heading: complex = 1 + 0j

    def outward(self, places: np.ndarray) -> np.ndarray:
        """Places in this frame, in the other."""
        return self.origin + places * self.heading

    def inward(self, places: np.ndarray) -> np.ndarray:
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
def distance_to_box(offset: complex, heading: complex, sides: complex) -> float:
    """From a place, `offset` from the centre of a box, to the box's nearest point."""
    local = along(offset, heading)
    return length(complex(max(abs(local.real) - sides.real / 2, 0.0), max(abs(local.imag) - sides.imag / 2, 0.0)))


@inner
def half_extents(heading: complex, sides: complex, direction: complex) -> complex:
    """Half of a box's size along and across a direction."""
    turn = along(heading, direction)
    cosine, sine = abs(turn.real), abs(turn.imag)
    return complex(cosine * sides.real + sine * sides.imag, sine * sides.real + cosine * sides.imag) / 2


@inner
def sign(value: float) -> float:
    """1, 0 or -1."""
    return 1.0 if value > 0 else -1.0 if value < 0 else 0.0


@inner
def best_pairs(gain: np.ndarray, rows: np.ndarray, columns: np.ndarray, height: int, width: int) -> np.ndarray:
    """For each of `height` rows its column or -1, from a list of possible pairs: one to one, the best pair first."""
    column_of, row_of = np.full(height, -1), np.full(width, -1)
    while True:
        row_best, column_best = np.full(height, -1), np.full(width, -1)
        for pair in range(len(gain)):
            row, column = rows[pair], columns[pair]
            if column_of[row] < 0 and row_of[column] < 0:
                if row_best[row] < 0 or gain[pair] > gain[row_best[row]]:
                    row_best[row] = pair
                if column_best[column] < 0 or gain[pair] > gain[column_best[column]]:
                    column_best[column] = pair
        found = False
        for row in range(height):
            pair = row_best[row]
            if pair >= 0 and column_best[columns[pair]] == pair:
                column_of[row], row_of[columns[pair]], found = columns[pair], row, True
        if not found:
            return column_of
