"""The world: range sensors and motion in, a snapshot of everything around the vehicle out."""

from __future__ import annotations

import math
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pcd_ros.sensors.types import Cloud, Motion, Objects, RadarReturns
from pcd_ros.settings import Settings
from pcd_ros.world.boxes.update import BoxReader
from pcd_ros.world.ego import EgoMotion, EgoState
from pcd_ros.world.kinds import Kinds
from pcd_ros.world.landmarks import landmarks_among
from pcd_ros.world.lidar.cells import find_obstacles
from pcd_ros.world.lidar.clusters import pieces_of
from pcd_ros.world.lidar.ground import Ground
from pcd_ros.world.lidar.sweeps import Part, SweepJoiner, points_of
from pcd_ros.world.radar.returns import Radar, Scan
from pcd_ros.world.reach import LIDAR_MEMORY, RADAR_MEMORY, BoxReach, Reach, sectors_of
from pcd_ros.world.tracking.tracker import MAX_TRACKS, NO_CELLS, Cycle, Tracker
from pcd_ros.world.tracking.tracks import BETWEEN_RETURNS

TOGETHER = 0.15  # s between a sweep and the radar scan that goes with it, at most
SCANS_KEPT = 40  # of each radar, for a LiDAR that is late
LIDAR_IS_SURE = 0.6  # of its reach; nearer than that it misses no vehicle
# m in radius and height. What is wider may be a car that keeps pace, and a lower guard rail seems to.
LANDMARK = (0.75, 1.0)
GAP_MEMORY = 50  # sweeps over which the gap between beams is averaged
BUMPER_HEIGHT = 0.5  # m, of a radar above the road, where base_frame does not tell


@dataclass(frozen=True)
class Snapshot:
    """Everything around the vehicle at one time. Its arrays are never written to."""

    ego: EgoState
    speed_known: bool
    tracks: np.ndarray  # TRACK, in order of id
    cells: np.ndarray  # CELL: what the LiDAR has on the ground
    ground: Ground
    lidar_sees: float  # m within which the LiDAR misses no vehicle; 0 without one

    @property
    def stamp(self) -> float:
        """On the cameras' clock."""
        return self.ego.stamp


@dataclass(frozen=True)
class Working:
    """The topics of the range sensors that are delivering."""

    lidars: set[str]
    radars: set[str]


class World:
    """Nothing that a camera or a detector does has a way in here, so every detector meets the same objects."""

    def __init__(self, settings: Settings, kinds: Kinds, ids: Iterator[int], skipped: Counter[str]) -> None:
        self.ego = EgoMotion()
        self._kinds, self._classes, self._skipped = kinds, kinds.names, skipped
        self._front, self._max_range = settings.envelope.bumper_offset, settings.reference.max_range
        self._tracker = Tracker(kinds, settings.reference.path_width, ids)
        self._sweeps, self._lidar_reach = SweepJoiner(), Reach(LIDAR_MEMORY)
        self._radars: dict[str, tuple[Radar, Reach, deque[Scan]]] = {}
        self._boxes, self._box_reach = BoxReader(self._classes), BoxReach(len(self._classes), self._max_range)
        own = {name: kinds.table[kinds.of_class(name)] for name in kinds.names}
        self._hardest = {
            name: (float(each["typical"][:, 2].min(initial=9)), bool(each["on_radar"].all()))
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
                self._radars[topic] = Radar(), Reach(RADAR_MEMORY), deque(maxlen=SCANS_KEPT)
            self._radars[topic][2].append(Scan.of(data, stamp, pose, self._max_range))
            if working.lidars or topic != min(working.radars, default=topic):
                return None
        elif isinstance(data, Cloud) and not (
            sweep := self._sweeps.add(Part(topic, stamp, data, pose), working.lidars)
        ):
            return None
        if stamp <= self._stamp:
            return None
        self._stamp = stamp
        return self._from_boxes(data, stamp, pose) if isinstance(data, Objects) else self._from_returns(sweep, stamp)

    def reach(self, view: tuple[float, float], working: Working) -> dict[str, float]:
        """By class, how far LiDAR and radar could notice an object between two bearings."""
        sectors, beam_gap = sectors_of(*view), self._beam_gap
        by_lidar = float(self._lidar_reach.distance[sectors].max()) if working.lidars else 0.0
        radars = working.radars & self._radars.keys() if self.ego.known(self._stamp) else ()  # else they track nothing
        by_radar = max((float(self._radars[topic][1].distance[sectors].max()) for topic in radars), default=0.0)
        # Beyond the distance at which the beams are as far apart as an object is high, it can pass between them.
        return {
            name: max(min(by_lidar, height / beam_gap), by_radar * on_radar)
            for name, (height, on_radar) in self._hardest.items()
        }

    def box_reach(self, name: str) -> float:
        """How far the user's 3D boxes of a class have been seen to go."""
        return self._box_reach.of_label(self._classes.index(name) + 1)

    def _from_boxes(self, objects: Objects, stamp: float, pose: np.ndarray) -> Snapshot:
        ego = self.ego.state.at(stamp)
        snapshot = self._track(Cycle(ego, self.ego.known(stamp), boxes=self._boxes.boxes(objects, pose, ego.pose)))
        self._box_reach.add(snapshot.tracks, stamp)
        return snapshot

    def _from_returns(self, sweep: list[Part], stamp: float) -> Snapshot:
        pieces: tuple[np.ndarray, ...] = ()
        obstacles, scans = None, self._scans_at(stamp)
        if sweep:
            points = points_of(sweep, self.ego.state.at(stamp), self._front, self._max_range)
            obstacles = find_obstacles(points, self._beam_gap)
            if obstacles.beam_gap:
                self._gap_looks = min(self._gap_looks + 1, GAP_MEMORY)
                self._beam_gap += (obstacles.beam_gap - self._beam_gap) / self._gap_looks
            pieces = pieces_of(obstacles.cells, obstacles.pieces)
            self._lidar_reach.add(stamp, obstacles.reach)
            self._ground = obstacles.ground
        elif scans and not self._ground:  # the road is at base_frame, unless that is about as high as a radar
            z = min(scan.z for _, scan in scans)
            self._ground = Ground.level(0.0 if z > BUMPER_HEIGHT / 2 else z - BUMPER_HEIGHT)

        # A twist that says reverse may itself be the one with the wrong sign.
        forward = self.ego.known(stamp) and self.ego.state.velocity.real > 0
        for radar, scan in scans:
            radar.vote(scan, self.ego.state if forward else None)
        scans = [(radar, scan) for radar, scan in scans if radar.understood]
        expected = self.ego.state.velocity.real if self.ego.known(stamp) else None
        speed = next(
            (speed for radar, scan in scans if (speed := radar.vehicle_speed(scan, expected)) is not None), None
        )
        self.ego.add_landmarks(stamp, _landmarks(pieces[0] if pieces else None, [scan for _, scan in scans]), speed)
        ego, known = self.ego.state.at(stamp), self.ego.known(stamp)
        # Doppler tells nothing of the ground until our own speed is known.
        blips = [(scan.stamp, radar.blips(scan, ego)) for radar, scan in scans if known]
        lidar_sees = LIDAR_IS_SURE * float(self._lidar_reach.distance.max()) if obstacles else 0.0
        return self._track(
            Cycle(ego, known and not self.ego.in_doubt, obstacles, pieces, self._beam_gap, lidar_sees, blips)
        )

    def _scans_at(self, stamp: float) -> list[tuple[Radar, Scan]]:
        scans = []
        for radar, reach, waiting in self._radars.values():
            while len(waiting) > 1 and abs(waiting[1].stamp - stamp) <= abs(waiting[0].stamp - stamp):
                waiting.popleft()
            if waiting and abs(waiting[0].stamp - stamp) < TOGETHER:
                scans.append((radar, scan := waiting.popleft()))
                reach.add_returns(stamp, scan.origin + scan.sight)
        return scans

    def _track(self, cycle: Cycle) -> Snapshot:
        tracks = self._tracker.update(cycle)
        if len(tracks) == MAX_TRACKS:
            self._skipped[f"cycle: its farthest objects, past the limit of {MAX_TRACKS} tracks"] += 1
        cells = cycle.obstacles.cells if cycle.obstacles else NO_CELLS
        return Snapshot(
            cycle.ego, cycle.speed_known, tracks, cells, self._ground or Ground.level(0.0), cycle.lidar_sees
        )


def _landmarks(pieces: np.ndarray | None, scans: list[Scan]) -> np.ndarray:
    """Poles, trunks and the like, in base_frame; without LiDAR, the radar's returns."""
    if pieces is None:
        places = np.concatenate([np.zeros(0, complex), *(scan.origin + scan.sight for scan in scans)])
        return landmarks_among(places, np.ones(len(places), bool))
    return landmarks_among(pieces["centre"].copy(), (pieces["radius"] < LANDMARK[0]) & (pieces["height"] > LANDMARK[1]))
