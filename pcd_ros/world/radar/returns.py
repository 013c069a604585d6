"""Radar returns as blips: few, on the ground, with their speed over it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from pcd_ros.compiled import array_of
from pcd_ros.sensors.types import RadarReturns
from pcd_ros.world.ego import EgoState
from pcd_ros.world.geometry import places_of

STILL = (0.8, 0.03)  # m/s over the ground below which a return stands; an error in its bearing adds some of our speed
BLIP_SIZE = 1.5  # m, and m/s; an imaging radar's returns are pooled in cells this large
MOST_BLIPS = 200
AGREEING_SPEEDS = 0.5  # m/s
FEWEST_AGREEING = 5
DECISIVE_VOTES = 100
TELLING_STEP = 0.2  # m between two readings of a return, for a vote
VOTERS = 60  # of one scan
LONGEST_STEP = 0.25  # s between two scans that are compared
SAME_RETURN = 3.0  # m
# The ways to read the Doppler: its sign, and whether the driver has taken our own motion out of it.
SIGNS, OVER_GROUND = np.array([1, 1, -1, -1]), np.array([0, 1, 0, 1])

BLIP = np.dtype(
    [
        ("place", np.complex128),  # on the ground
        ("sight", np.complex128),  # from the radar to it
        ("speed", np.float64),  # m/s over the ground along `sight`
        ("moving", np.bool_),
    ],
    align=True,
)
Blips = Annotated[np.ndarray, array_of(BLIP)]


@dataclass(frozen=True)
class Scan:
    """The N returns of one radar cycle, in base_frame."""

    stamp: float
    origin: complex  # the radar
    z: float
    sight: np.ndarray  # (N,) complex, from the radar to the return
    radial_speed: np.ndarray  # (N,) as reported

    @classmethod
    def of(cls, returns: RadarReturns, stamp: float, base_from_radar: np.ndarray, max_range: float) -> Scan:
        """The returns within `max_range`."""
        sight = places_of(returns.points @ base_from_radar[:2, :3].T)
        kept = (np.abs(sight) > 0.1) & (np.abs(sight) < max_range)
        origin = complex(*base_from_radar[:2, 3])
        return cls(stamp, origin, base_from_radar[2, 3], sight[kept], returns.radial_speed[kept].astype(float))


class Radar:
    """One radar. It learns how to read the Doppler, on which drivers do not agree."""

    def __init__(self) -> None:
        self._votes = np.zeros(len(SIGNS))
        self._reading = self._scans = 0
        self._previous: Scan | None = None

    @property
    def flipped(self) -> bool:
        """Whether its Doppler is positive toward the radar."""
        return bool(SIGNS[self._reading] < 0)

    @property
    def understood(self) -> bool:
        """Whether the sign of its Doppler has shown, or has had its chance to. The wrong one makes ghosts of posts."""
        return abs(self._votes[:2].max() - self._votes[2:].max()) > FEWEST_AGREEING or self._scans > FEWEST_AGREEING

    def vote(self, scan: Scan, ego: EgoState | None) -> None:
        """Which reading tells where each return was one scan ago? `ego` is our motion, where other sensors know it."""
        previous, self._previous, self._scans = self._previous, scan, self._scans + 1
        if np.diff(np.sort(self._votes))[-1] > DECISIVE_VOTES or not previous or not len(previous.sight):
            return
        if not 0 < (step := scan.stamp - previous.stamp) < LONGEST_STEP:
            return
        rows = slice(None, None, len(scan.sight) // VOTERS + 1)
        sight, reported, own = scan.sight[rows], scan.radial_speed[rows], _own_speed(scan, ego)[rows]
        receding = SIGNS[:, None] * reported - OVER_GROUND[:, None] * own  # (readings, voters)
        telling = np.ptp(receding, axis=0) * step
        same = np.abs(previous.radial_speed - reported[:, None]) < 2 * AGREEING_SPEEDS
        same &= np.abs(previous.sight - sight[:, None]) < SAME_RETURN + telling[:, None] / 2
        unexplained = np.abs(previous.sight) - np.abs(sight)[:, None] + receding[:, :, None] * step
        found = (same & (np.abs(unexplained) < telling[:, None] / 6)).any(axis=2)
        # Along a rail every reading finds a return. There it counts that most things stand still.
        stands = (np.abs(receding + own) < AGREEING_SPEEDS) & (ego is not None)
        self._votes += (found + stands / 4) @ (telling > TELLING_STEP)
        if self._votes.max() > self._votes[self._reading] + FEWEST_AGREEING:
            self._reading = int(self._votes.argmax())

    def vehicle_speed(self, scan: Scan, expected: float | None) -> float | None:
        """Our forward speed, from the Doppler that most returns agree on, or many with the `expected` one."""
        forward = (scan.sight / np.abs(scan.sight)).real
        usable = np.abs(forward) > 0.5  # within 60 degrees
        speeds = np.sort(-SIGNS[self._reading] * scan.radial_speed[usable] / forward[usable])
        if OVER_GROUND[self._reading] or len(speeds) < FEWEST_AGREEING:
            return None
        agreeing = np.searchsorted(speeds, speeds + AGREEING_SPEEDS) - np.arange(len(speeds))
        if expected is not None:  # a truck ahead can give more returns than all that stands
            agreeing = np.where(np.abs(speeds - expected) < 2 * AGREEING_SPEEDS, 4, 1) * agreeing
        first = int(agreeing.argmax())
        agreeing[first] = np.searchsorted(speeds, speeds[first] + AGREEING_SPEEDS) - first
        speed = float(speeds[first + agreeing[first] // 2])
        # Zero is also what a radar that removes our motion says at any speed.
        telling = abs(speed) > AGREEING_SPEEDS or self._votes[self._reading] > self._votes[self._reading + 1]
        return speed if telling and agreeing[first] >= max(FEWEST_AGREEING, len(speeds) / 3) else None

    def blips(self, scan: Scan, ego: EgoState) -> np.ndarray:
        """The scan's blips, the nearest first. Where there are too many, those that move are kept."""
        speed = SIGNS[self._reading] * scan.radial_speed + (1 - OVER_GROUND[self._reading]) * _own_speed(scan, ego)
        cell = np.round(scan.sight / BLIP_SIZE)
        key = (cell.real * 2048 + cell.imag) * 2048 + np.round(speed / BLIP_SIZE)
        _, pool, count = np.unique(key, return_inverse=True, return_counts=True)
        sight = (np.bincount(pool, scan.sight.real) + 1j * np.bincount(pool, scan.sight.imag)) / count
        blips, pose = np.zeros(len(count), BLIP), ego.at(scan.stamp).pose
        blips["place"], blips["sight"] = pose.outward(scan.origin + sight), sight * pose.heading
        blips["speed"] = np.bincount(pool, speed) / count
        blips["moving"] = np.abs(blips["speed"]) > STILL[0] + STILL[1] * abs(ego.velocity)
        kept = np.lexsort((np.abs(sight), ~blips["moving"]))[:MOST_BLIPS]
        return blips.take(kept[np.abs(sight[kept]).argsort(kind="stable")])


def _own_speed(scan: Scan, ego: EgoState | None) -> np.ndarray:
    """The radar's speed toward each return."""
    velocity = ego.velocity + 1j * ego.turn_rate * scan.origin if ego else 0j
    return (velocity * np.conj(scan.sight) / np.abs(scan.sight)).real
