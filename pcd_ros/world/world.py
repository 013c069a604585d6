"""The world: range sensors and motion in, a snapshot of everything around the vehicle out."""

from __future__ import annotations

import math
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pcd_ros.sensors.types import Cloud, Motion, Objects, RadarReturns
from pcd_ros.settings import Settings
from pcd_ros.world.boxes.reader import BoxReader
from pcd_ros.world.ego import EgoMotion, EgoState
from pcd_ros.world.kinds import HEIGHT, Kinds, Shape
from pcd_ros.world.landmarks import landmarks_among
from pcd_ros.world.lidar.cells import Obstacles, find_obstacles
from pcd_ros.world.lidar.clusters import pieces_of
from pcd_ros.world.lidar.ground import Ground
from pcd_ros.world.lidar.sweeps import LONGEST_SWEEP, MountedCloud, SweepJoiner, points_of
from pcd_ros.world.moment import Moment
from pcd_ros.world.radar.doppler import Doppler
from pcd_ros.world.radar.returns import pooled
from pcd_ros.world.radar.scans import Scan
from pcd_ros.world.reach import LIDAR_IS_SURE, LIDAR_MEMORY, RADAR_MEMORY, BoxReach, Reach, sectors_of
from pcd_ros.world.tracking.fit import fit_of_choices
from pcd_ros.world.tracking.size import BETWEEN_RETURNS
from pcd_ros.world.tracking.tracker import MAX_TRACKS, Cycle, Tracker

SCANS_KEPT = 40  # of each radar, for a LiDAR that is late
# m. What is wider may be a car that keeps pace, and a lower guard rail seems to.
LANDMARK_RADIUS, LANDMARK_HEIGHT = 0.75, 1.0
GAP_SWEEPS = 50  # over which the gap between beams is averaged
BUMPER_HEIGHT = 0.5  # m, of a radar above the road, where base_frame does not tell


@dataclass(frozen=True)
class Snapshot:
    """Everything around the vehicle at one time. Its arrays are never written to."""

    ego: EgoState
    moment: Moment
    tracks: np.ndarray  # TRACK, in order of id
    fits: np.ndarray  # (tracks, choices) from 0 to 1, for the choices of Kinds
    cells: np.ndarray  # CELL: what the LiDAR has on the ground
    ground: Ground

    @property
    def stamp(self) -> float:
        """On the clock that all inputs are put on."""
        return self.ego.stamp


@dataclass(frozen=True)
class Working:
    """The topics of the range sensors that are delivering."""

    lidars: set[str]
    radars: set[str]


class World:
    """Nothing that a detector under test does has a way in here, so each of them meets the same objects."""

    def __init__(self, settings: Settings, kinds: Kinds, ids: Iterator[int], skipped: Counter[str]) -> None:
        self.ego = EgoMotion()
        self._kinds, self._classes, self._skipped = kinds, kinds.names, skipped
        self._front, self._max_range = settings.envelope.bumper_offset, settings.reference.max_range
        self._tracker = Tracker(kinds, settings.reference.path_width, ids)
        self._sweeps, self._lidar_reach = SweepJoiner(), Reach(LIDAR_MEMORY)
        self._radars: dict[str, tuple[Doppler, Reach, deque[Scan]]] = {}
        self._boxes, self._box_reach = BoxReader(self._classes), BoxReach(len(self._classes), self._max_range)
        own = {name: kinds.of_class(name) for name in kinds.names}
        self._hardest = {  # by class, the least height, and whether a radar holds them all
            name: (min(each["typical"][:, HEIGHT].tolist(), default=0.0), bool((each["shape"] == Shape.VEHICLE).all()))
            for name, each in own.items()
        }
        self._ground: Ground | None = None
        self._stamp, self._beam_gap, self._gap_looks = -math.inf, BETWEEN_RETURNS, 0

    @property
    def flipped_radars(self) -> list[str]:
        """The topics whose Doppler has turned out to be positive toward the radar."""
        return [topic for topic, (radar, _, _) in self._radars.items() if radar.flipped]

    def add(
        self,
        topic: str,
        data: Cloud | RadarReturns | Objects | Motion,
        stamp: float,
        pose: np.ndarray,
        working: Working,
    ) -> Snapshot | None:
        """Take in a message, given its frame's pose in base_frame. Returns the snapshot that it completes."""
        if isinstance(data, Motion):
            turn_rate = float(pose[2, :3] @ data.angular)
            self.ego.add_twist(
                stamp, complex(*pose[:2, :3] @ data.linear) - 1j * turn_rate * complex(*pose[:2, 3]), turn_rate
            )
            return None
        sweep = []
        if isinstance(data, RadarReturns):
            if topic not in self._radars:
                self._radars[topic] = Doppler(), Reach(RADAR_MEMORY), deque(maxlen=SCANS_KEPT)
            self._radars[topic][2].append(Scan.of(data, stamp, pose, self._max_range))
            if working.lidars or topic != min(working.radars, default=topic):
                return None
        elif isinstance(data, Cloud) and not (
            sweep := self._sweeps.add(MountedCloud(topic, stamp, data, pose), working.lidars)
        ):
            return None
        if stamp <= self._stamp:
            return None
        cycle = self._of_boxes(data, stamp, pose) if isinstance(data, Objects) else self._of_returns(sweep, stamp)
        self._stamp = stamp
        return self._track(cycle)

    def reach(self, view: tuple[float, float], working: Working) -> dict[str, float]:
        """By class, how far LiDAR and radar could notice an object between two bearings."""
        sectors, beam_gap = sectors_of(*view), self._beam_gap
        by_lidar = float(self._lidar_reach.distance[sectors].max()) if working.lidars else 0.0
        radars = working.radars & self._radars.keys() if self.ego.known(self._stamp) else ()  # else they track nothing
        by_radar = max((float(self._radars[topic][1].distance[sectors].max()) for topic in radars), default=0.0)
        # Beyond the distance at which the beams are as far apart as an object is high, it can pass between them.
        return {
            name: max(min(by_lidar, height / beam_gap), by_radar if on_radar else 0.0)
            for name, (height, on_radar) in self._hardest.items()
        }

    def box_reach(self, name: str) -> float:
        """How far the user's 3D boxes of a class have been seen to go."""
        return self._box_reach.of_label(self._classes.index(name))

    def _of_boxes(self, objects: Objects, stamp: float, pose: np.ndarray) -> Cycle:
        ego = self.ego.state.at(stamp)
        return Cycle(ego, self._moment(ego, 0.0), boxes=self._boxes.boxes(objects, pose, ego.pose))

    def _of_returns(self, sweep: list[MountedCloud], stamp: float) -> Cycle:
        obstacles, scans = self._obstacles(sweep, stamp) if sweep else None, self._scans_at(stamp)
        pieces = pieces_of(obstacles.cells, obstacles.pieces) if obstacles else ()
        if scans and not self._ground:  # the road is at base_frame, unless that is about as high as a radar
            z = min(scan.z for _, scan in scans)
            self._ground = Ground.level(0.0 if z > BUMPER_HEIGHT / 2 else z - BUMPER_HEIGHT)
        scans = self._follow_our_motion(stamp, pieces[0] if pieces else None, scans)
        ego = self.ego.state.at(stamp)
        if not self.ego.known(stamp):  # Doppler then tells nothing of the ground
            scans = []
        returns = [(scan.stamp, pooled(scan, doppler.over_ground(scan, ego), ego)) for doppler, scan in scans]
        lidar_sees = LIDAR_IS_SURE * float(self._lidar_reach.distance.max()) if obstacles else 0.0
        return Cycle(ego, self._moment(ego, lidar_sees), obstacles, pieces, returns)

    def _obstacles(self, sweep: list[MountedCloud], stamp: float) -> Obstacles:
        points = points_of(sweep, self.ego.state.at(stamp), self._front, self._max_range)
        obstacles = find_obstacles(points, self._beam_gap)
        if obstacles.beam_gap:
            self._gap_looks = min(self._gap_looks + 1, GAP_SWEEPS)
            self._beam_gap += (obstacles.beam_gap - self._beam_gap) / self._gap_looks
        self._lidar_reach.add(stamp, obstacles.reach)
        self._ground = obstacles.ground
        return obstacles

    def _follow_our_motion(
        self, stamp: float, pieces: np.ndarray | None, scans: list[tuple[Doppler, Scan]]
    ) -> list[tuple[Doppler, Scan]]:
        """From landmarks and Doppler. Returns the scans whose Doppler can be read."""
        expected = self.ego.state.velocity.real if self.ego.known(stamp) else None
        for doppler, scan in scans:  # a twist that says reverse may itself be the one with the wrong sign
            doppler.vote(scan, self.ego.state if expected and expected > 0 else None)
        scans = [(doppler, scan) for doppler, scan in scans if doppler.understood]
        speeds = (doppler.vehicle_speed(scan, expected) for doppler, scan in scans)
        speed = next((each for each in speeds if each is not None), None)
        self.ego.add_landmarks(stamp, _landmarks(pieces, [scan for _, scan in scans]), speed)
        return scans

    def _moment(self, ego: EgoState, lidar_sees: float) -> Moment:
        return Moment(
            stamp=float(ego.stamp),
            step=ego.stamp - self._stamp if math.isfinite(self._stamp) else 0.0,
            origin=complex(ego.pose.origin),
            heading=complex(ego.pose.heading),
            velocity=complex(ego.velocity),
            turn_rate=float(ego.turn_rate),
            speed_known=self.ego.known(ego.stamp) and not self.ego.in_doubt,
            lidar_sees=lidar_sees,
            beam_gap=self._beam_gap,
        )

    def _scans_at(self, stamp: float) -> list[tuple[Doppler, Scan]]:
        scans = []
        for radar, reach, waiting in self._radars.values():
            while len(waiting) > 1 and abs(waiting[1].stamp - stamp) <= abs(waiting[0].stamp - stamp):
                waiting.popleft()
            if waiting and abs(waiting[0].stamp - stamp) < LONGEST_SWEEP:
                scans.append((radar, scan := waiting.popleft()))
                reach.add_returns(stamp, scan.origin + scan.sight)
        return scans

    def _track(self, cycle: Cycle) -> Snapshot:
        tracks = self._tracker.update(cycle)
        if len(tracks) == MAX_TRACKS:
            self._skipped[f"cycle: its farthest objects, past the limit of {MAX_TRACKS} tracks"] += 1
        if cycle.boxes is not None:
            self._box_reach.add(tracks, cycle.now.stamp)
        fits = fit_of_choices(tracks, self._kinds.choice_table)
        return Snapshot(cycle.ego, cycle.now, tracks, fits, cycle.cells, self._ground or Ground.level(0.0))


def _landmarks(pieces: np.ndarray | None, scans: list[Scan]) -> np.ndarray:
    """Poles, trunks and the like, in base_frame; without LiDAR, the radar's returns."""
    if pieces is None:
        places = np.concatenate([np.zeros(0, complex), *(scan.origin + scan.sight for scan in scans)])
        return landmarks_among(places, np.ones(len(places), bool))
    slender = (pieces["radius"] < LANDMARK_RADIUS) & (pieces["height"] > LANDMARK_HEIGHT)
    return landmarks_among(pieces["centre"].copy(), slender)
