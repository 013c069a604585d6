"""What the world says of a detector's detections, and whether its own objects are independent of them."""

from __future__ import annotations

import math

import numpy as np

from pcd_ros.compiled import Flags, Floats, kernel
from pcd_ros.scoring.camera.occlusion import PROBES, Occluders
from pcd_ros.scoring.camera.projection import PARTLY_HIDDEN
from pcd_ros.scoring.camera.sightings import Sightings
from pcd_ros.scoring.extent import Bearings, Extent
from pcd_ros.scoring.ghost_cases import Finding
from pcd_ros.scoring.outlook import Outlook
from pcd_ros.scoring.patches import Patches
from pcd_ros.world.geometry import length
from pcd_ros.world.kinds import HEIGHT, Kinds
from pcd_ros.world.reach import LIDAR_IS_SURE
from pcd_ros.world.tracking.tracks import LOST_AFTER, State, Tracks
from pcd_ros.world.world import Snapshot

USUALLY_HELD = 0.5  # the share of a 3D source's objects that appear within the distance at which its silence counts
FEWEST_BIRTHS = 8
INDEPENDENT = 0.05  # the least share of a source's new objects that it has before the detector does
FEWEST_MISSED = 3  # objects; a detector that is never seen to miss may simply be the better one
NEIGHBOURS = 0.25  # the overlap that the detection of the next car in a row has with a missed one
SHARES_MISSES = (
    "the reference objects appear only where the detector has them, so they cannot show what it misses; "
    "name objects that are not fused with it, or a point cloud without them"
)


class SecondOpinion:
    """The world, for one detector."""

    def __init__(self, kinds: Kinds) -> None:
        self._extent, self._bearings = Extent(len(kinds.names), math.inf, USUALLY_HELD), Bearings()
        heights = [min(kinds.of_class(name)["typical"][:, HEIGHT].tolist(), default=0.0) for name in kinds.names]
        self._heights = np.array([*heights, 0.0])  # m by label; the last is for no class
        self._stands_for = kinds.stands_for
        self._stamp, self._has_sweeps = -math.inf, False
        self._births = self._firsts = 0  # of the source's objects, and of those that it had before the detector
        self._missed: set[int] = set()

    @property
    def unassured(self) -> str:
        """Why no range can rest on it: its boxes are made from the detector's, or need them.

        A cloud beside them is no cure. With a box a hit is evidence at once, and a miss only if its shape shows.
        """
        is_shown = self._births >= FEWEST_BIRTHS and len(self._missed) >= FEWEST_MISSED
        return SHARES_MISSES if is_shown and self._follows else ""

    @property
    def _follows(self) -> bool:
        return self._firsts < INDEPENDENT * self._births

    def objects(self, frame: Outlook, snapshot: Snapshot) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The sightings that bear a detection out: their 3D boxes and corners, and which are boxes that are new."""
        tracks = snapshot.tracks
        rows, kind, is_new = _objects(
            frame.sightings, tracks, snapshot.stamp, self._stamp if self._stamp > 0 else math.inf
        )
        self._has_sweeps = frame.lidar_sees > 0
        if snapshot.stamp > self._stamp and (self._births or not self._has_sweeps):
            self._extent.add(tracks, snapshot.stamp)
            if not self._bearings.is_all_around:
                bearing = np.angle(snapshot.ego.pose.inward(tracks["place"][tracks["seen"] == snapshot.stamp]))
                self._bearings.add(bearing, bearing)
        self._stamp = snapshot.stamp
        solids, corners = frame.complete(frame.sightings, rows, kind)
        if self._has_sweeps and self._follows and len(self._missed) < FEWEST_MISSED:
            self._note_shared_misses(frame, tracks[frame.sightings["track"][rows]], solids, corners)
        return solids, corners, is_new

    def note_births(self, were_detected: np.ndarray) -> None:
        """Take, for each new box in the detector's view, whether the detector had the object by then."""
        self._births += len(were_detected)
        self._firsts += int(np.count_nonzero(~were_detected))

    def note_misses(self, objects: set[int]) -> None:
        """Take the objects that the detector has missed where the reference had lost them too.

        A cloud's tracks are followed far beyond the reach of any boxes, so those say nothing of the boxes.
        """
        if len(self._missed) < FEWEST_MISSED and not self._has_sweeps:
            self._missed |= objects

    def _note_shared_misses(self, frame: Outlook, tracks: np.ndarray, solids: np.ndarray, corners: np.ndarray) -> None:
        """The cloud's road users in plain sight that have neither a detection nor, where it usually has one, a box."""
        usual = (self._stands_for * self._extent.usual[:-1]).max(axis=1)[tracks["kind"]]
        outlines, cut = frame.view.boxes_of(corners)
        lacks_box = (tracks["state"] == State.ROAD_USER) & ~tracks["is_whole"] & (solids["distance"] < usual)
        if len(rows := np.flatnonzero(lacks_box & (solids["hidden"] <= PARTLY_HIDDEN) & ~cut)):
            is_found = np.any(frame.overlaps(outlines[rows], tracks["id"][rows]) > NEIGHBOURS, axis=1)
            self._missed.update(tracks["identity"][rows[~is_found]].tolist())

    def findings(self, frame: Outlook, snapshot: Snapshot, patches: np.ndarray, borne_out: np.ndarray) -> np.ndarray:
        """The Finding on each of the patches of a frame's detections."""
        if borne_out.all():
            return np.full(len(patches), Finding.BORNE_OUT.value)
        view = frame.view.placement
        bearing = np.angle(view.origin + patches["centre"] * view.facing)
        if frame.lidar_sees:  # as far as it sees in that direction, and no beam could pass over the object
            swept = snapshot.swept[((bearing / math.tau + 0.5) * len(snapshot.swept)).astype(int) % len(snapshot.swept)]
            sure = LIDAR_IS_SURE * np.minimum(swept, self._heights[patches["label"]] / snapshot.moment.beam_gap)
        else:
            right, left = self._bearings.span
            sure = self._extent.usual[patches["label"]] * ((right <= bearing) & (bearing <= left))
        return _looked_at(patches, borne_out, sure, frame.occluders)


@kernel
def _objects(sightings: Sightings, tracks: Tracks, stamp: float, before: float) -> tuple[np.ndarray, ...]:
    """The rows of the sightings that are objects, their kinds, and which of them began since `before` as boxes."""
    rows, kind, count = np.empty(len(sightings), np.int64), np.empty(len(sightings), np.int64), 0
    is_new = np.empty(len(sightings), np.bool_)
    for row, sighting in enumerate(sightings):
        track = tracks[sighting["track"]]
        is_object = track["is_whole"] or track["state"] >= State.LIKELY_ROAD_USER or track["moves"]
        if is_object and stamp - track["seen"] <= LOST_AFTER:
            rows[count], kind[count] = row, track["kind"]
            is_new[count], count = track["label"] >= 0 and track["born"] > before, count + 1
    return rows[:count].copy(), kind[:count].copy(), is_new[:count].copy()


@kernel
def _looked_at(patches: Patches, borne_out: Flags, sure: Floats, occluders: Occluders) -> np.ndarray:
    """A place is refuted if it is in plain sight, nearer than `sure`, and nothing stands there."""
    findings = np.full(len(patches), Finding.BORNE_OUT.value)
    for at, patch in enumerate(patches):
        if borne_out[at]:
            continue
        is_hidden, is_occupied = np.zeros(PROBES, np.bool_), False
        per_radian, middle = PROBES / (patch["left"] - patch["right"]), (patch["bottom"] + patch["top"]) / 2
        for each in occluders:
            if each["left"] <= patch["right"] or each["right"] >= patch["left"] or each["distance"] > patch["far"]:
                continue
            is_occupied |= each["distance"] >= patch["near"]
            first = round((each["right"] - patch["right"]) * per_radian)
            for probe in range(max(first, 0), min(round((each["left"] - patch["right"]) * per_radian), PROBES)):
                is_hidden[probe] |= each["slope"] > middle
        shows = is_hidden.sum() <= PARTLY_HIDDEN * PROBES and length(patch["centre"]) < sure[at] and not patch["cut"]
        findings[at] = (Finding.OCCUPIED if is_occupied else Finding.REFUTED if shows else Finding.UNKNOWN).value
    return findings
