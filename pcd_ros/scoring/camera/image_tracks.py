"""A camera's detections as objects: each is placed on the ground, roughly, and followed from frame to frame."""

from __future__ import annotations

import cmath
import math

import numpy as np

from pcd_ros.compiled import Floats, Integers, Matrix, Record, as_table, inner, kernel
from pcd_ros.scoring.camera.frames import Frame
from pcd_ros.scoring.camera.view import Corners
from pcd_ros.scoring.outlook import CONFIDENT
from pcd_ros.scoring.patches import AGREES, PATCH, OpenPatches, Patches, agreement
from pcd_ros.world.kinds import HEIGHT, LENGTH, Kinds, KindTable
from pcd_ros.world.tracking.tracks import LOST_AFTER, State

HELD = 0.999  # s of confident detections that make a road user, give or take the rounding of stamps
LASTS = 1.0  # s without a detection
MOST_TRACKS = 300  # a flood of boxes must not cost more
HEIGHT_SPREAD = 0.15  # of the heights within a class, as a share of the usual one
PITCH_NOISE = 0.01  # rad, of the vehicle against the road ahead
DEPTH_MARGIN = 1.3  # the factor by which an object may be nearer or farther than both its height and its foot say
LOWEST_CAMERA = 0.5  # m over the road; less means that base_frame is not on it
BORDER = 3.0  # pixels


class ImageTracks:
    """`known` has the latest patch of each object that a detection has lately been on."""

    def __init__(self, kinds: Kinds) -> None:
        self.known = np.zeros(0, PATCH)
        self._sizes = np.concatenate([_sizes_of(kinds, name) for name in kinds.names], dtype=kinds.table.dtype)
        self._heading, self._count = 1 + 0j, 0

    def follow(self, frame: Frame) -> np.ndarray:
        """The patches of the frame's detections."""
        view, box, heading = frame.view, frame.found, frame.pose.heading
        over_road = view.z - float(frame.ground.plane[0])
        size = np.array([view.camera.width, view.camera.height], float)
        labels = np.array(frame.labels, np.int64)
        patches = _placed(frame.edge_rays, box, size, labels, frame.confidence, self._sizes, over_road)
        patches = as_table(patches, PATCH)
        turn, self._heading = cmath.phase(heading / self._heading), heading
        known, self._count = _followed(self.known, patches, turn, frame.stamp, self._count)
        self.known = as_table(known, PATCH)
        return patches


def _sizes_of(kinds: Kinds, name: str) -> np.ndarray:
    """One kind that spans all those of a class, and is typically the commonest."""
    own = kinds.of_class(name)
    own = own if len(own) else kinds.table
    spanning = own[:1].copy()
    spanning["least"], spanning["most"] = own["least"].min(axis=0), own["most"].max(axis=0)
    return spanning


@kernel
def _placed(
    rays: Corners, box: Matrix, size: Floats, labels: Integers, confidence: Floats, sizes: KindTable, over_road: float
) -> np.ndarray:
    patches = np.zeros(len(box), PATCH)
    for at, patch in enumerate(patches):
        patch["right"], patch["left"], patch["bottom"], patch["top"] = math.inf, -math.inf, math.inf, -math.inf
        for edge in range(4):
            x, y, z = rays[at, edge, 0], rays[at, edge, 1], rays[at, edge, 2]
            bearing, slope = math.atan2(y, x), z / math.hypot(x, y)
            patch["right"], patch["left"] = min(patch["right"], bearing), max(patch["left"], bearing)
            patch["bottom"], patch["top"] = min(patch["bottom"], slope), max(patch["top"], slope)
        patch["cut"] = min(box[at, 0], box[at, 1], size[0] - box[at, 2], size[1] - box[at, 3]) < BORDER
        patch["label"], patch["confidence"] = labels[at], confidence[at]
        _place(patch, sizes[labels[at]], over_road)
    return patches


@inner
def _place(patch: Record, kind: Record, over_road: float) -> None:
    """Close by, its foot on the road tells its distance best. Far away, its height does."""
    rise = max(patch["top"] - patch["bottom"], 1e-4)
    nearest, by_height, farthest = (
        kind["least"][HEIGHT] / rise,
        kind["typical"][HEIGHT] / rise,
        kind["most"][HEIGHT] / rise,
    )
    distance, by_foot = by_height, farthest
    if over_road > LOWEST_CAMERA:
        by_foot = min(max(over_road / max(-patch["bottom"], 1e-4), nearest), farthest)
        weight = 1 / (1 + (PITCH_NOISE * by_height / over_road / HEIGHT_SPREAD) ** 2)
        distance = 1 / (weight / by_foot + (1 - weight) / by_height)
    long = kind["typical"][LENGTH]
    patch["centre"] = cmath.rect(distance + long / 2, (patch["right"] + patch["left"]) / 2)
    patch["near"] = min(by_height, by_foot) / DEPTH_MARGIN
    patch["far"] = max(by_height, by_foot) * DEPTH_MARGIN + long
    patch["farthest"] = distance


@kernel
def _followed(known: Patches, patches: OpenPatches, turn: float, stamp: float, count: int) -> tuple[np.ndarray, int]:
    """Name the patches. Gives them with the known ones that last, and how many have been named so far."""
    earlier = known.copy()
    for each in earlier:
        each["right"], each["left"] = each["right"] - turn, each["left"] - turn
    is_free = np.ones(len(earlier), np.bool_)
    for patch in patches:
        best, most = -1, AGREES
        for row, each in enumerate(earlier):
            if is_free[row] and each["label"] == patch["label"] and agreement(each, patch) > most:
                best, most = row, agreement(each, patch)
        if best < 0 or _has_a_better(earlier[best], most, patches):
            patch["identity"], count = count + 1, count + 1
        else:
            is_free[best] = False
            _continue(patch, earlier[best], stamp)
        patch["seen"] = stamp
    lasting, used = np.zeros(min(len(patches) + len(earlier), MOST_TRACKS), PATCH), 0
    for row in range(min(len(patches), len(lasting))):
        lasting[used], used = patches[row], used + 1
    for row, each in enumerate(earlier):
        if is_free[row] and stamp - each["seen"] <= LASTS and used < len(lasting):
            lasting[used], used = each, used + 1
    return lasting[:used].copy(), count


@inner
def _has_a_better(track: Record, than: float, patches: np.ndarray) -> bool:
    """Among the patches that are still to be named."""
    found = False
    for patch in patches:
        found |= not patch["identity"] and patch["label"] == track["label"] and agreement(track, patch) > than
    return found


@inner
def _continue(patch: Record, track: Record, stamp: float) -> None:
    gained = min(stamp - track["seen"], 2 * LOST_AFTER) if patch["confidence"] >= CONFIDENT else 0.0
    patch["identity"], patch["support"] = track["identity"], track["support"] + gained
    patch["state"] = State.ROAD_USER.value if patch["support"] >= HELD else State.CLUTTER.value
    patch["farthest"] = max(patch["farthest"], track["farthest"])
