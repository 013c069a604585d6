"""Point clouds and radar returns, gathered into cycles. They also show how the vehicle moves."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Collection

import numpy as np

from pcd_ros.sensors.types import RadarReturns
from pcd_ros.settings import Settings
from pcd_ros.world.ego import EgoMotion
from pcd_ros.world.kinds import HEIGHT, Kinds, Shape
from pcd_ros.world.landmarks import landmarks_among
from pcd_ros.world.layers import Layer
from pcd_ros.world.lidar.beams import beams_of
from pcd_ros.world.lidar.cells import Obstacles, find_obstacles
from pcd_ros.world.lidar.clusters import pieces_of
from pcd_ros.world.lidar.free import View
from pcd_ros.world.lidar.ground import SECTORS, Ground
from pcd_ros.world.lidar.sweeps import LONGEST_SWEEP, MountedCloud, points_of
from pcd_ros.world.radar.doppler import Doppler
from pcd_ros.world.radar.returns import pooled
from pcd_ros.world.radar.scans import Scan
from pcd_ros.world.reach import LIDAR_IS_SURE, LIDAR_MEMORY, RADAR_MEMORY, Reach
from pcd_ros.world.snapshot import Snapshot
from pcd_ros.world.tracking.size import BETWEEN_RETURNS
from pcd_ros.world.tracking.tracker import Cycle

SCANS_KEPT = 40  # of each radar, for a LiDAR that is late
# m. What is wider may be a car that keeps pace, and a lower guard rail seems to.
LANDMARK_RADIUS, LANDMARK_HEIGHT = 0.75, 1.0
GAP_SWEEPS = 50  # over which the gap between beams is averaged
BUMPER_HEIGHT = 0.5  # m, of a radar above the road, where base_frame does not tell
SECTOR_BEARINGS = ((np.arange(SECTORS) + 0.5) / SECTORS - 0.5) * math.tau


class Returns:
    """A cycle is a sweep with the radars' scans of its time, or without a LiDAR those alone."""

    def __init__(self, settings: Settings, kinds: Kinds, ego: EgoMotion, layer: Layer) -> None:
        self.layer, self._ego = layer, ego
        self.view: View | None = None  # of the latest sweep
        self._front, self._max_range = settings.envelope.bumper_offset, settings.reference.max_range
        self._lidar_reach = Reach(LIDAR_MEMORY)
        self._radars: dict[str, tuple[Doppler, Reach, deque[Scan]]] = {}
        own = {name: kinds.of_class(name) for name in kinds.names}
        self._hardest = {  # by class, the least height, and whether a radar holds them all
            name: (
                min(each["typical"][:, HEIGHT].tolist(), default=0.0),
                bool(len(each) and (each["shape"] == Shape.VEHICLE).all()),
            )
            for name, each in own.items()
        }
        self._ground: Ground | None = None
        self._beam_gap, self._gap_looks = BETWEEN_RETURNS, 0

    @property
    def ground(self) -> Ground:
        """As far as it is known."""
        return self._ground or Ground.level(0.0)

    @property
    def flipped_radars(self) -> list[str]:
        """The topics whose Doppler has turned out to be positive toward the radar."""
        return [topic for topic, (radar, _, _) in self._radars.items() if radar.flipped]

    def add_radar(self, topic: str, data: RadarReturns, stamp: float, pose: np.ndarray) -> None:
        """Keep a scan for the cycle of its time."""
        if topic not in self._radars:
            self._radars[topic] = Doppler(), Reach(RADAR_MEMORY), deque(maxlen=SCANS_KEPT)
        self._radars[topic][2].append(Scan.of(data, stamp, pose, self._max_range))

    def track(self, sweep: list[MountedCloud], stamp: float) -> Snapshot:
        """Run a cycle."""
        points = points_of(sweep, self._ego.state.at(stamp), self._front, self._max_range) if sweep else None
        obstacles, scans = None if points is None else self._obstacles(points, stamp), self._scans_at(stamp)
        pieces = pieces_of(obstacles.cells, obstacles.pieces) if obstacles else ()
        if scans and not self._ground:  # the road is at base_frame, unless that is about as high as a radar
            z = min(scan.z for _, scan in scans)
            self._ground = Ground.level(0.0 if z > BUMPER_HEIGHT / 2 else z - BUMPER_HEIGHT)
        scans = self._follow_our_motion(stamp, pieces[0] if pieces else None, scans)
        ego = self._ego.state.at(stamp)
        if not self._ego.known(stamp):  # Doppler then tells nothing of the ground
            scans = []
        returns = [(scan.stamp, pooled(scan, doppler.over_ground(scan, ego), ego)) for doppler, scan in scans]
        lidar_sees = LIDAR_IS_SURE * float(self._lidar_reach.distance.max()) if obstacles else 0.0
        if obstacles and points is not None:
            self.view = View(ego, beams_of(sweep, points, obstacles), obstacles.cells)
        now = self.layer.moment(self._ego, stamp, lidar_sees, self._beam_gap)
        return self.layer.track(Cycle(ego, now, obstacles, pieces, returns), self.ground)

    def reach(self, view: tuple[float, float], has_lidar: bool, radars: Collection[str]) -> dict[str, float]:
        """By class, how far the working sensors could notice an object between two bearings."""
        course, beam_gap = self._ego.state.course, self._beam_gap
        by_lidar = self._lidar_reach.within(view, course) if has_lidar else 0.0
        radars = self._radars.keys() & radars if self._ego.known(self.layer.stamp) else ()  # else they track nothing
        by_radar = max((self._radars[topic][1].within(view, course) for topic in radars), default=0.0)
        # Beyond the distance at which the beams are as far apart as an object is high, it can pass between them.
        return {
            name: max(min(by_lidar, height / beam_gap), by_radar if on_radar else 0.0)
            for name, (height, on_radar) in self._hardest.items()
        }

    def _obstacles(self, points: np.ndarray, stamp: float) -> Obstacles:
        obstacles = find_obstacles(points, self._beam_gap)
        if obstacles.beam_gap:
            self._gap_looks = min(self._gap_looks + 1, GAP_SWEEPS)
            self._beam_gap += (obstacles.beam_gap - self._beam_gap) / self._gap_looks
        self._lidar_reach.add(stamp, obstacles.reach)
        self._lidar_reach.add_bearings(stamp, SECTOR_BEARINGS[obstacles.swept])
        self._ground = obstacles.ground
        return obstacles

    def _follow_our_motion(
        self, stamp: float, pieces: np.ndarray | None, scans: list[tuple[Doppler, Scan]]
    ) -> list[tuple[Doppler, Scan]]:
        """From landmarks and Doppler. Returns the scans whose Doppler can be read."""
        ego = self._ego
        expected = ego.state.velocity.real if ego.known(stamp) else None
        for doppler, scan in scans:  # a twist that says reverse may itself be the one with the wrong sign
            doppler.vote(scan, ego.state if expected and expected > 0 else None)
        scans = [(doppler, scan) for doppler, scan in scans if doppler.understood]
        speeds = (doppler.vehicle_speed(scan, expected) for doppler, scan in scans)
        speed = next((each for each in speeds if each is not None), None)
        ego.add_landmarks(stamp, _landmarks(pieces, [scan for _, scan in scans]), speed)
        return scans

    def _scans_at(self, stamp: float) -> list[tuple[Doppler, Scan]]:
        scans = []
        for radar, reach, waiting in self._radars.values():
            while len(waiting) > 1 and abs(waiting[1].stamp - stamp) <= abs(waiting[0].stamp - stamp):
                waiting.popleft()
            if waiting and abs(waiting[0].stamp - stamp) < LONGEST_SWEEP:
                scans.append((radar, scan := waiting.popleft()))
                reach.add_returns(stamp, scan.origin + scan.sight)
        return scans


def _landmarks(pieces: np.ndarray | None, scans: list[Scan]) -> np.ndarray:
    """Poles, trunks and the like, in base_frame; without LiDAR, the radar's returns."""
    if pieces is None:
        places = np.concatenate([np.zeros(0, complex), *(scan.origin + scan.sight for scan in scans)])
        return landmarks_among(places, np.ones(len(places), bool))
    slender = (pieces["radius"] < LANDMARK_RADIUS) & (pieces["height"] > LANDMARK_HEIGHT)
    return landmarks_among(pieces["centre"].copy(), slender)
