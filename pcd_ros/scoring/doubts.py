"""Signs that a reference delivers and yet could notice no miss. Each is a fault, since a profile would go unchecked."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from pcd_ros.boxes import iou
from pcd_ros.sensors.types import Detections
from pcd_ros.world.boxes.reader import SURE
from pcd_ros.world.kinds import A_CAR, HEIGHT
from pcd_ros.world.snapshot import Snapshot

HARDEST_TURN, FASTEST_TURN = 30.0, 6.0  # m/s^2 sideways and rad/s; tyres give a third of that
TURNS_IN_A_ROW = 3  # messages, since one may be a glitch
STANDS_FOR = 60.0  # s after its last sign: a wrong turn rate shows only in bends
YOUNG = 0.25  # s, of a track
MOST_YOUNG = 0.9  # of the sure boxes; a detector whose false boxes flicker still holds the real objects
BOXES_WITHIN, FEWEST_BOXES = 5.0, 100  # s and boxes over which that is counted
CONFIDENT = 0.7
FOLLOWED_FOR = 1.5  # s; few ghosts last so long
SAME_BOX = 0.3  # IoU from one frame to the next. A box that has passed by has less with its first.
MOST_UNHELD = 1  # object
NEAR = 40.0  # m within which every reference should hold an object
TALLEST = 2.5  # times a car's height, by which a box may be farther off than its size suggests


class ImpossibleTurns:
    """A turn rate in degrees, which the range sensors cannot refute where they are 3D boxes or have no landmarks."""

    def __init__(self) -> None:
        self._in_a_row, self._at, self._words = 0, -math.inf, ""

    def add(self, speed: float, turn_rate: float, now: float) -> None:
        """Take in a twist."""
        is_impossible = abs(speed * turn_rate) > HARDEST_TURN or abs(turn_rate) > FASTEST_TURN
        self._in_a_row = self._in_a_row + 1 if is_impossible else 0
        if self._in_a_row >= TURNS_IN_A_ROW:
            words = f"no vehicle turns by {turn_rate:.1f} rad/s at {speed:.1f} m/s; publish radians, not degrees"
            self._words, self._at = self.words(now) or words, now

    def words(self, now: float) -> str:
        """What is wrong; empty if nothing is."""
        return self._words if now - self._at < STANDS_FOR else ""


class BrokenTracks:
    """3D boxes that cannot be followed from one message to the next never become road users."""

    def __init__(self) -> None:
        self._counts: deque[tuple[float, int, int]] = deque()  # the time, the sure boxes, and the young among them
        self._sure = self._young = 0  # their sums
        self._first, self._at = math.inf, -math.inf

    def add(self, snapshot: Snapshot, now: float) -> None:
        """Take in the snapshot of a message of boxes."""
        tracks, self._first = snapshot.tracks, min(self._first, now)
        born = tracks["born"][tracks["is_whole"] & (tracks["seen"] == snapshot.stamp) & (tracks["rank"] == SURE)]
        sure, young = len(born), int(np.count_nonzero(born > snapshot.stamp - YOUNG))
        self._counts.append((now, sure, young))
        self._sure, self._young = self._sure + sure, self._young + young
        while now - self._counts[0][0] > BOXES_WITHIN:
            _, sure, young = self._counts.popleft()
            self._sure, self._young = self._sure - sure, self._young - young
        is_broken = self._sure >= FEWEST_BOXES and self._young > MOST_YOUNG * self._sure
        if is_broken and now - self._first > BOXES_WITHIN / 2:
            self._at = now

    def words(self, now: float) -> str:
        """What is wrong; empty if nothing is."""
        words = "its boxes jump from one message to the next; check their frame and stamps, and the twist's units"
        return words if now - self._at < STANDS_FOR else ""


@dataclass
class _Followed:
    since: float
    first: np.ndarray  # its box then
    last: np.ndarray
    is_counted: bool = False


class Unheld:
    """A reference that holds nothing at all, while one camera's detector follows near road users as they pass."""

    def __init__(self) -> None:
        self._followed: list[_Followed] = []
        self._count = 0

    @property
    def words(self) -> str:
        """What is wrong; empty if nothing is."""
        words = "it holds nothing while the detector follows road users nearby; check that it is the whole, live output"
        return words if self._count > MOST_UNHELD else ""

    def add(
        self, found: Detections, focal: float, snapshot: Snapshot, reach: Callable[[], Mapping[str, float]]
    ) -> None:
        """Take in a frame, with its camera's focal length in pixels and the reference's reach by class."""
        if snapshot.holds_anything:
            self._followed, self._count = [], 0
            return
        distance = focal * A_CAR.typical[HEIGHT] / (found.box[:, 3] - found.box[:, 1])
        by_class = reach()
        within = np.minimum([by_class.get(name, 0.0) / TALLEST for name in found.class_name.tolist()], NEAR)
        boxes, earlier = found.box[(found.confidence >= CONFIDENT) & (distance < within)], self._followed
        overlaps, self._followed = iou(boxes, np.reshape([each.last for each in earlier], (-1, 4))), []
        for box, overlap in zip(boxes, overlaps, strict=True):
            each = earlier[overlap.argmax()] if (overlap > SAME_BOX).any() else _Followed(found.stamp, box, box)
            each.last = box
            has_passed = iou(box[None], each.first[None])[0, 0] < SAME_BOX  # the vehicle's own bonnet does not
            if has_passed and found.stamp - each.since >= FOLLOWED_FOR and not each.is_counted:
                each.is_counted, self._count = True, self._count + 1
            self._followed.append(each)
