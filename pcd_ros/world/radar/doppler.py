"""How to read a radar's Doppler, on which drivers do not agree, and our own speed from it."""

from __future__ import annotations

import numpy as np

from pcd_ros.world.ego import LONGEST_STEP, EgoState
from pcd_ros.world.radar.scans import SPEED_NOISE, Scan, own_speed

FEWEST_AGREEING = 5
DECISIVE_VOTES = 100
TELLING_STEP = 0.2  # m between two readings of a return, for a vote
VOTERS = 60  # of one scan
SAME_RETURN = 3.0  # m
# The ways to read it: its sign, and whether the driver has taken our own motion out of it.
SIGNS, OVER_GROUND = np.array([1, 1, -1, -1]), np.array([0, 1, 0, 1])


class Doppler:
    """Of one radar."""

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
        sight, reported, own = scan.sight[rows], scan.radial_speed[rows], own_speed(scan, ego)[rows]
        receding = SIGNS[:, None] * reported - OVER_GROUND[:, None] * own  # (readings, voters)
        telling = np.ptp(receding, axis=0) * step
        same = np.abs(previous.radial_speed - reported[:, None]) < 2 * SPEED_NOISE
        same &= np.abs(previous.sight - sight[:, None]) < SAME_RETURN + telling[:, None] / 2
        unexplained = np.abs(previous.sight) - np.abs(sight)[:, None] + receding[:, :, None] * step
        found = (same & (np.abs(unexplained) < telling[:, None] / 6)).any(axis=2)
        # Along a rail every reading finds a return. There it counts that most things stand still.
        stands = (np.abs(receding + own) < SPEED_NOISE) & (ego is not None)
        self._votes += (found + stands / 4) @ (telling > TELLING_STEP)
        if self._votes.max() > self._votes[self._reading] + FEWEST_AGREEING:
            self._reading = int(self._votes.argmax())

    def vehicle_speed(self, scan: Scan, expected: float | None) -> float | None:
        """Our forward speed, from the Doppler that most returns agree on, or many with the `expected` one."""
        forward = (scan.sight / np.abs(scan.sight)).real
        usable = 2 * np.abs(forward) > 1  # within 60 degrees
        speeds = np.sort(-SIGNS[self._reading] * scan.radial_speed[usable] / forward[usable])
        if OVER_GROUND[self._reading] or len(speeds) < FEWEST_AGREEING:
            return None
        agreeing = np.searchsorted(speeds, speeds + SPEED_NOISE) - np.arange(len(speeds))
        if expected is not None:  # a truck ahead can give more returns than all that stands
            agreeing = np.where(np.abs(speeds - expected) < 2 * SPEED_NOISE, 4, 1) * agreeing
        first = int(agreeing.argmax())
        agreeing[first] = np.searchsorted(speeds, speeds[first] + SPEED_NOISE) - first
        speed = float(speeds[first + agreeing[first] // 2])
        # Zero is also what a radar that removes our motion says at any speed.
        telling = abs(speed) > SPEED_NOISE or self._votes[self._reading] > self._votes[self._reading + 1]
        return speed if telling and agreeing[first] >= max(FEWEST_AGREEING, len(speeds) / 3) else None

    def over_ground(self, scan: Scan, ego: EgoState) -> np.ndarray:
        """(N,) m/s of each return along its line of sight."""
        speed = SIGNS[self._reading] * scan.radial_speed
        return speed if OVER_GROUND[self._reading] else speed + own_speed(scan, ego)
