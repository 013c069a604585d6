"""What the driver has confirmed from one camera's detections, and whether it is in the way."""

from __future__ import annotations

import math
from collections import deque
from statistics import linear_regression

from pcd_ros.tools.drive.sight import Sighting

HITS, FRAMES = 3, 5  # an object is confirmed by so many hits in so many frames
MEMORY = 1.0  # s for which an object is kept after its last hit, and over which its motion is measured
GATE, DEPTH_ERROR = 1.0, 0.15  # m that an object may jump between hits, and more as a share of its distance
FASTEST = (15.0, 8.0)  # m/s of a road user along and across the road
CROSSING = 0.6  # m/s across the road; less is taken for noise
HORIZON = 4.0  # s for which an object is expected to keep crossing


class Target:
    """One object."""

    def __init__(self, first: Sighting, time: float) -> None:
        self.latest, self.time = first, time
        self.confirmed = False
        self.frames = deque([True], FRAMES)  # whether each was a hit
        self._course: deque[tuple[float, float]] = deque()  # its time and its place across the road
        self._note_course()

    def mismatch(self, seen: Sighting, time: float) -> float:
        """Below 1 if this can be the same object."""
        last, elapsed = self.latest, time - self.time
        if seen.class_name != last.class_name:
            return math.inf
        along = (seen.along - last.along) / (GATE + DEPTH_ERROR * seen.distance + FASTEST[0] * elapsed)
        across = (_middle(seen) - _middle(last)) / (GATE + FASTEST[1] * elapsed)
        return math.hypot(along, across)

    def hit(self, seen: Sighting, time: float) -> None:
        """Take in the next sighting."""
        if seen.cut_below:
            seen = seen._replace(along=min(seen.along, self.latest.along))
        self.latest, self.time = seen, time
        self.frames[-1] = True
        self.confirmed |= sum(self.frames) >= HITS
        self._note_course()

    def gets_within(self, half_width: float, by: float) -> bool:
        """Whether it is within `half_width` of the lane's middle, or will have been by that time."""
        drift = self._crossing_speed() * min(by - self.time, HORIZON)
        return self.latest.right + min(drift, 0) < half_width and self.latest.left + max(drift, 0) > -half_width

    def _crossing_speed(self) -> float:
        if len(self._course) < HITS:
            return 0.0
        speed = linear_regression(*zip(*self._course, strict=True)).slope
        return speed if abs(speed) > CROSSING else 0.0

    def _note_course(self) -> None:
        if not self.latest.cut_aside:  # the middle of a cut box moves with the picture's edge
            self._course.append((self.time, _middle(self.latest)))
        while self._course and self._course[0][0] < self.time - MEMORY:
            self._course.popleft()


class Lookout:
    """Follows the objects of one camera."""

    def __init__(self) -> None:
        self._followed: list[Target] = []
        self._time = -math.inf

    @property
    def confirmed(self) -> list[Target]:
        """The objects that have had enough hits, and are not lost."""
        return [each for each in self._followed if each.confirmed]

    def add(self, frame: list[Sighting], time: float) -> None:
        """Take in one frame. One that repeats a time or goes back in it says nothing new."""
        if time <= self._time:
            return
        self._time = time
        self._followed = [each for each in self._followed if any(each.frames) or time - each.time < MEMORY]
        for followed in self._followed:
            followed.frames.append(False)
        pairs = [
            (mismatch, at, row)
            for at, followed in enumerate(self._followed)
            for row, seen in enumerate(frame)
            if (mismatch := followed.mismatch(seen, time)) < 1
        ]
        unclaimed = dict(enumerate(frame))
        for _, at, row in sorted(pairs):
            if row in unclaimed and not self._followed[at].frames[-1]:
                self._followed[at].hit(unclaimed.pop(row), time)
        self._followed += [Target(seen, time) for seen in unclaimed.values()]


def _middle(seen: Sighting) -> float:
    return (seen.left + seen.right) / 2
