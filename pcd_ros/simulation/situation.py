"""The truth of one step, for judging a drive: who is where, what is in the path, and what the vehicle touches."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from pcd_ros.simulation.trace import VehicleState

_AROUND = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j, 1 + 1j]) / 2  # a unit square's corners, back to the first


@dataclass(frozen=True)
class Outline:
    """The vehicle's footprint around the origin of its frame, in metres."""

    front: float
    rear: float
    width: float


@dataclass(frozen=True)
class Situation:
    """The N actors that are present, in road coordinates: along it from the start, and to the left of the lane."""

    vehicle: VehicleState
    outline: Outline
    track: np.ndarray  # (N,) int
    kind: np.ndarray  # (N,) str
    class_name: np.ndarray  # (N,) str; empty for what is no road user
    along: np.ndarray  # (N,) m, of the middle of the footprint
    across: np.ndarray  # (N,) m
    heading: np.ndarray  # (N,) rad against the road
    length: np.ndarray  # (N,) m
    width: np.ndarray  # (N,) m
    velocity: np.ndarray  # (N, 2) m/s along and across

    @cached_property
    def gaps(self) -> np.ndarray:
        """(N,) m from the front bumper to each actor in the path ahead; 0 on contact, and infinite for the others."""
        first, last = self._in_path
        return np.where(last >= 0, np.maximum(first - self.outline.front, 0), math.inf)

    @cached_property
    def gaps_behind(self) -> np.ndarray:
        """(N,) the same from the rear bumper."""
        first, last = self._in_path
        return np.where(first <= 0, np.maximum(-last - self.outline.rear, 0), math.inf)

    @property
    def gap(self) -> float:
        """To the nearest thing in the path, in the direction of travel; infinite if there is none."""
        return float((self.gaps_behind if self.vehicle.speed < 0 else self.gaps).min(initial=math.inf))

    @property
    def touching(self) -> np.ndarray:
        """The tracks whose footprint overlaps the vehicle's."""
        first, last = self._in_path
        return self.track[(first <= self.outline.front) & (last >= -self.outline.rear)]

    @cached_property
    def _in_path(self) -> tuple[np.ndarray, np.ndarray]:
        """From where to where, ahead of the vehicle's origin, each footprint lies within the vehicle's width."""
        first, last = np.full(len(self.track), math.inf), np.full(len(self.track), -math.inf)
        half = self.outline.width / 2
        breadth = np.abs(self.length * np.sin(self.heading)) + np.abs(self.width * np.cos(self.heading))
        for row in np.flatnonzero(np.abs(self.across) - breadth / 2 < half):
            corners = _AROUND.real * self.length[row] + 1j * _AROUND.imag * self.width[row]
            middle = complex(self.along[row] - self.vehicle.distance, self.across[row])
            ends = _within(half, (middle + corners * np.exp(1j * self.heading[row])).tolist())
            first[row], last[row] = min(ends, default=math.inf), max(ends, default=-math.inf)
        return first, last


def _within(half_width: float, polygon: list[complex]) -> list[float]:
    """How far along the road lie the corners of what a strip cuts out of a closed polygon."""
    ends = [corner.real for corner in polygon if abs(corner.imag) <= half_width]
    for start, end in pairwise(polygon):
        for edge in (-half_width, half_width):
            if (start.imag < edge) != (end.imag < edge):
                ends.append(start.real + (end - start).real * (edge - start.imag) / (end - start).imag)
    return ends
