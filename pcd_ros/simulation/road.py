"""The course of the vehicle's lane. Places on the ground are complex numbers, x + iy."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from pydantic import Field, NonNegativeFloat, field_validator

from pcd_ros.settings.group import Group

HORIZON = 300.0  # m; nothing farther is simulated
TIGHTEST_BEND = 40.0  # m; the left row of trees is 15.5 m from the vehicle's lane. A tighter one is a junction turn.
HILL_HEIGHT = 40.0  # m, where a rising road ends in the sky
_SLOPE_DISTANCE = 50.0  # m ahead, where the road has the scenario's grade
_SIDE_SLOPE_DISTANCE = 10.0  # m to the side, likewise


class Bend(Group):
    """An arc between two straights."""

    start: NonNegativeFloat  # m along the road
    radius: float = Field(ge=10, le=100_000)  # m; the left pavement ends 10 m from the vehicle's lane
    angle: float = Field(ge=-135, le=135)  # degrees, positive to the left

    @field_validator("angle")
    @classmethod
    def _turns(cls, angle: float) -> float:
        if not angle:
            raise ValueError("a bend needs an angle other than 0")
        return angle

    @property
    def end(self) -> float:
        """m along the road."""
        return self.start + self.radius * math.radians(abs(self.angle))


def require_open_course(bends: Sequence[Bend]) -> None:
    """Bends must follow each other, and the road must not come back to itself within sight."""
    for index, bend in enumerate(bends):
        if index and bend.start < bends[index - 1].end:
            raise ValueError(f"bends.{index} starts before the one before it ends, at {bends[index - 1].end:.1f} m")
        turned = np.cumsum([later.angle for later in bends[index:] if later.start < bend.end + HORIZON])
        if np.abs(turned).max() > 150:
            raise ValueError(f"from bends.{index} on, the road turns by more than 150 degrees within {HORIZON:g} m")


def ground_height(x: float, slope: float) -> float:
    """z of the vehicle's lane at x, in the vehicle's frame."""
    return slope * x * x / (2 * _SLOPE_DISTANCE)


class Road:
    """Straights and arcs. The slopes are the same around the vehicle wherever it is."""

    def __init__(
        self, slope: float = 0.0, side_slope: float = 0.0, radius: float = 0.0, bends: Sequence[Bend] = ()
    ) -> None:
        """A `radius` bends all of the road, to the left if it is positive."""
        self.bowl = ground_height(1.0, slope), side_slope / (2 * _SIDE_SLOPE_DISTANCE)  # z per x² and per y²
        self.uniform = not bends  # whether it looks the same all through the drive
        self.sight = min(HORIZON, math.pi * abs(radius) or math.inf)  # m along it; a circle runs into itself
        self._joints = np.array([end for bend in bends for end in (bend.start, bend.end)])
        arcs = [each for bend in bends for each in (math.copysign(1 / bend.radius, bend.angle), 0.0)]
        self._curvatures = np.array([1 / radius if radius else 0.0, *arcs])
        self._starts = np.array([0.0, *self._joints])
        lengths, curvatures = np.diff(self._starts), self._curvatures[:-1]
        self._headings = np.cumsum([0.0, *(lengths * curvatures)])
        self._origins = np.cumsum([0j, *(_chord(lengths, curvatures) * np.exp(1j * self._headings[:-1]))])

    def curvature(self, along: np.ndarray | float) -> np.ndarray:
        """1/m, positive to the left."""
        return self._curvatures[self._joints.searchsorted(along, "right")]

    def pose(self, along: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        """The place and the heading of the lane's middle, in the frame that the vehicle had at the start."""
        piece = self._joints.searchsorted(along, "right")
        beyond, heading, curvature = along - self._starts[piece], self._headings[piece], self._curvatures[piece]
        return self._origins[piece] + _chord(beyond, curvature) * np.exp(1j * heading), heading + beyond * curvature

    def seen_from(self, travelled: float, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Places given as along + i across, and the road's heading there, in the frame of a vehicle on the road."""
        middle, heading = self.pose(np.append(places.real, travelled))
        turned = heading[:-1] - heading[-1]
        return (middle[:-1] - middle[-1]) * np.exp(-1j * heading[-1]) + 1j * places.imag * np.exp(1j * turned), turned

    def pieces(self, travelled: float) -> np.ndarray:
        """(N, 8) the straights and arcs around the vehicle, in its frame.

        Each row has a point of the piece (how far along, x, y), the cosine and sine of its heading there, its
        curvature, and where it begins and ends along the road. All count from the vehicle.
        """
        begins, ends = np.append(-math.inf, self._joints), np.append(self._joints, math.inf)
        near = (ends > travelled - HORIZON) & (begins < travelled + HORIZON)
        begins, ends = begins[near], ends[near]
        along = np.clip(travelled, begins, ends)
        place, heading = self.seen_from(travelled, along + 0j)
        columns = along - travelled, place.real, place.imag, np.cos(heading), np.sin(heading), self._curvatures[near]
        return np.column_stack([*columns, begins - travelled, ends - travelled])


def _chord(length: np.ndarray, curvature: np.ndarray) -> np.ndarray:
    """From the start of an arc that heads along x to its end."""
    half_turn = length * curvature / 2 + 1e-30  # a straight is an arc that turns too little to tell
    return length * np.sin(half_turn) / half_turn * np.exp(1j * half_turn)
