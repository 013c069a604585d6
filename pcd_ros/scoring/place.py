"""Where the vehicle is, in the most lasting frame that it knows: the globe, a map, or its odometry."""

from __future__ import annotations

import cmath
import math
from collections import deque
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.scoring.types import WGS84
from pcd_ros.sensors.poses import pose_matrices
from pcd_ros.sensors.transforms import TransformTree
from pcd_ros.sensors.types import Fix, Motion
from pcd_ros.world.ego import EgoState

Place = tuple[str, tuple[float, float, float]]  # a frame, and x, y and the heading in it

NOWHERE: Place = "", (0.0, 0.0, 0.0)
ODOM = "odom"  # stands for every frame that drifts, or begins anew with each start
EARTH, MAPS = "earth", ("map", "utm")  # REP 105's names, and robot_localization's
LASTS = 2.0  # s after its latest value; satellites give one a second
BRIDGED = 10.0  # s for which our own motion carries a fix on, as under a bridge
BASELINE = 5.0  # m between two fixes whose line gives the course; they wander by a metre
FIXES_KEPT = 200
RADIUS, ECCENTRICITY_SQUARED = 6_378_137.0, 6.69437999014e-3  # of the WGS84 ellipsoid


class _Passed(NamedTuple):
    degrees: complex  # longitude + i latitude of the antenna
    reckoned: complex  # where our own motion had the antenna then; NaN if that was unknown


class Places:
    """Goes by the time of receipt, so a source on a clock of its own serves too. It never raises."""

    def __init__(self, base_frame: str, tree: TransformTree) -> None:
        self._base_frame, self._tree = base_frame, tree
        self._tf_stamp, self._tf_at, self._by_tf = -math.inf, -math.inf, NOWHERE
        self._odometry: Motion | None = None
        self._odometry_at = -math.inf
        self.start_over()

    def start_over(self) -> None:
        """Forget the fixes, since our own motion is reckoned afresh."""
        self._fixes: deque[_Passed] = deque(maxlen=FIXES_KEPT)  # each a little way from the one before
        self._fix, self._fix_at = _Passed(0j, 0j), -math.inf
        self._turn = 0j  # from the axes of our own reckoning to east and north; 0 until we have moved

    def add_motion(self, motion: Motion, now: float) -> None:
        """Take a message of the motion topic."""
        if motion.pose:
            self._odometry, self._odometry_at = motion, now

    def add_fix(self, fix: Fix, ego: EgoState | None, now: float) -> None:
        """Take a position from satellites, with our own motion if that is known."""
        degrees, antenna = complex(fix.longitude, fix.latitude), 0j
        with suppress(InputError):
            antenna = complex(*self._tree.lookup(self._base_frame, fix.frame_id, fix.stamp)[:2, 3])
        if ego and abs(fix.stamp - ego.stamp) < LASTS:
            ego = ego.at(fix.stamp)
        if now - self._fix_at > BRIDGED:
            self.start_over()
        self._fix, self._fix_at = _Passed(degrees, ego.pose.outward(antenna) if ego else complex(math.nan)), now
        for earlier in reversed(self._fixes):
            moved, reckoned = _in_metres(degrees - earlier.degrees, fix.latitude), self._fix.reckoned - earlier.reckoned
            if abs(reckoned if ego else moved) > BASELINE:
                self._turn = cmath.exp(1j * cmath.phase(moved / reckoned if ego else moved))
                break
        was_reckoned = bool(self._fixes) and cmath.isfinite(self._fixes[-1].reckoned)
        if was_reckoned != bool(ego):
            self._fixes.clear()
            self._turn = 0j
        if not self._fixes or abs(_in_metres(degrees - self._fixes[-1].degrees, fix.latitude)) > BASELINE / 10:
            self._fixes.append(self._fix)

    def now(self, ego: EgoState | None, now: float) -> Place:
        """The place, or NOWHERE."""
        places = (self._from_tf(now), self._from_fixes(ego, now), self._from_odometry(now))
        return min(places, key=lambda place: {WGS84: 0, ODOM: 2, "": 3}.get(place[0], 1))

    def _from_tf(self, now: float) -> Place:
        stamp = self._tree.latest(self._base_frame)
        if stamp != self._tf_stamp:
            self._tf_stamp, self._tf_at, self._by_tf = stamp, now, NOWHERE
            for frame in reversed(self._tree.moving_in(self._base_frame)):
                with suppress(InputError):  # a localisation that has stopped leaves the odometry
                    self._by_tf = _place_of(frame, self._tree.lookup(frame, self._base_frame, stamp))
                    if self._by_tf[0] != ODOM:
                        break
        return self._by_tf if now - self._tf_at < LASTS else NOWHERE

    def _from_fixes(self, ego: EgoState | None, now: float) -> Place:
        is_reckoned = ego is not None and cmath.isfinite(self._fix.reckoned)
        if not self._turn or now - self._fix_at > (BRIDGED if is_reckoned else LASTS):
            return NOWHERE
        degrees, heading = self._fix.degrees, self._turn
        if ego and is_reckoned:
            onward, scale = (ego.pose.origin - self._fix.reckoned) * self._turn, _in_metres(1 + 1j, degrees.imag)
            degrees += complex(onward.real / scale.real, onward.imag / scale.imag)
            heading *= ego.pose.heading
        return WGS84, (degrees.real, degrees.imag, cmath.phase(heading))

    def _from_odometry(self, now: float) -> Place:
        motion = self._odometry
        if motion and motion.pose and now - self._odometry_at < LASTS:
            with suppress(InputError):
                mount = self._tree.lookup(motion.frame_id or self._base_frame, self._base_frame, motion.stamp)
                return _place_of(motion.pose_frame, pose_matrices(np.array([motion.pose]))[0] @ mount)
        return NOWHERE


def _place_of(frame: str, pose: np.ndarray) -> Place:
    (x, y, z), forward, name = pose[:3, 3].tolist(), pose[:3, 0], frame.rpartition("/")[2]
    if not np.isfinite(pose).all():
        return NOWHERE
    if name == EARTH and abs(math.hypot(x, y, z) / RADIUS - 1) < 0.01:  # else it is a flat map under that name
        longitude, latitude = math.atan2(y, x), math.atan2(z, math.hypot(x, y) * (1 - ECCENTRICITY_SQUARED))
        for _ in range(3):  # the first guess is exact at sea level
            normal = RADIUS / math.sqrt(1 - ECCENTRICITY_SQUARED * math.sin(latitude) ** 2)
            latitude = math.atan2(z + ECCENTRICITY_SQUARED * normal * math.sin(latitude), math.hypot(x, y))
        level = complex(*forward[:2]) * cmath.exp(-1j * longitude)  # away from the globe's axis, and east
        north = forward[2] * math.cos(latitude) - level.real * math.sin(latitude)
        return WGS84, (math.degrees(longitude), math.degrees(latitude), math.atan2(north, level.imag))
    return frame if name in (EARTH, *MAPS) else ODOM, (x, y, math.atan2(forward[1], forward[0]))


def _in_metres(degrees: complex, latitude: float) -> complex:
    """A short step in longitude and latitude as one to the east and north."""
    east = math.remainder(degrees.real, 360) * math.cos(math.radians(latitude))
    return complex(east, degrees.imag) * math.radians(RADIUS)
