"""tf without tf2_ros: the same tree in the nodes and in replay."""

import math
from bisect import bisect_left
from contextlib import suppress
from typing import Any

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.sensors.headers import frame_name, stamp_and_frame
from pcd_ros.sensors.limits import MAX_FRAMES
from pcd_ros.sensors.poses import interpolate, pose_matrices, pose_values, same_mount
from pcd_ros.sensors.types import Link, Links

HISTORY = 10.0  # s of a moving link that are kept, as tf2 does; far more than a detector's latency
HOLD = 0.5  # s that a moving link's first or last value stands in for one that has not come
_RIVAL_SILENCE = 2.0  # s after which a second parent on /tf is taken to have handed the frame over
_MAX_VALUES = 20_000  # of one link: HISTORY at 2 kHz


def decode_links(message: Any, static: bool, received: float) -> Links:
    """The usable transforms of a TFMessage. One with no stamp gets `received`."""
    values = [pose_values(each.transform.translation, each.transform.rotation) for each in message.transforms]
    poses = pose_matrices(np.array(values, float).reshape(-1, 7))
    links = []
    for each, pose, finite in zip(message.transforms, poses, np.isfinite(poses).all(axis=(1, 2)), strict=True):
        stamp, parent = stamp_and_frame(each)
        child = frame_name(each.child_frame_id)
        if parent and child and parent != child and finite:
            links.append(Link(stamp or received, parent, child, pose))
    return Links(tuple(links), static)


class _History:
    """The recent values of one link, in order of their stamps."""

    def __init__(self, link: Link, static: bool) -> None:
        self.parent, self.child, self.static = link.parent, link.child, static
        self._stamps, self._poses = [link.stamp], [link.parent_from_child]
        self.has_moved = False  # a fixed mount that is published on /tf holds for any stamp
        self._before_last, self._flipped_at = b"", -math.inf  # the value before the present one, and when it returned

    def add(self, link: Link) -> None:
        pose, last = link.parent_from_child, self._poses[-1]
        if pose.tobytes() != last.tobytes():
            self.has_moved = True
            if pose.tobytes() == self._before_last and not same_mount(pose, last):  # nothing real jumps back exactly
                self._flipped_at = link.stamp
            self._before_last = last.tobytes()
        if link.stamp < self._stamps[-1] - HISTORY:  # its clock was set back
            self._stamps, self._poses = [], []
        index = bisect_left(self._stamps, link.stamp)
        end = index + (self._stamps[index : index + 1] == [link.stamp])
        self._stamps[index:end], self._poses[index:end] = [link.stamp], [link.parent_from_child]
        old = max(bisect_left(self._stamps, self._stamps[-1] - HISTORY) - 1, len(self._stamps) - _MAX_VALUES, 0)
        del self._stamps[:old], self._poses[:old]

    @property
    def latest(self) -> float:
        return self._stamps[-1]

    def at(self, stamp: float) -> np.ndarray:
        if not self.has_moved:
            return self._poses[-1]
        if abs(stamp - self._flipped_at) < _RIVAL_SILENCE:
            raise InputError(_two_values(self.parent, self.child))
        index = bisect_left(self._stamps, stamp)
        if 0 < index < len(self._stamps):
            before, after = self._stamps[index - 1 : index + 1]
            return interpolate(self._poses[index - 1], self._poses[index], (stamp - before) / (after - before))
        nearest = -1 if index else 0
        if abs(stamp - self._stamps[nearest]) > HOLD:
            raise InputError(f"tf from {self.parent} to {self.child} has no value within {HOLD} s of the data")
        return self._poses[nearest]


class TransformTree:
    """Every frame's parent, fixed or over time."""

    def __init__(self) -> None:
        self._by_child: dict[str, _History] = {}
        self._rivals: dict[str, _History] = {}  # by child, another publisher's link, which was heard before
        self._fixed: dict[tuple[str, str], np.ndarray] = {}  # what `lookup` has found to hold for any stamp

    def add(self, links: Links) -> None:
        """Take in a tf message. A static link replaces the one between the same frames."""
        self._fixed.clear()
        for link in links.links:
            known: _History | None = self._by_child.pop(link.child, None)
            if known and (known.parent, known.static) != (link.parent, links.static):
                rival = self._rivals.get(link.child)
                self._rivals[link.child] = known
                known = rival
            if known and not links.static and not known.static and known.parent == link.parent:
                known.add(link)
            else:
                known = _History(link, links.static)
            self._by_child[link.child] = known
            if len(self._by_child) > MAX_FRAMES:  # a tracker that gives each object a frame: drop the stalest
                moving = (child for child, history in self._by_child.items() if not history.static)
                stalest = next(moving, link.child)
                del self._by_child[stalest]
                self._rivals.pop(stalest, None)

    def forget_moving(self) -> None:
        """Drop what came on /tf, after the clock has jumped."""
        static, rivals = (
            {child: each for child, each in links.items() if each.static} for links in (self._by_child, self._rivals)
        )
        self._fixed.clear()
        self._by_child = rivals | static
        self._rivals = {child: rival for child, rival in rivals.items() if child in static}

    def lookup(self, target: str, source: str, stamp: float) -> np.ndarray:
        """The (4, 4) transform of points in `source` into `target` at `stamp`. It cannot be written to."""
        target, source = frame_name(target), frame_name(source)
        if (pose := self._fixed.get((target, source))) is not None:
            return pose
        if not target or not source:
            raise InputError(f"a message has no frame_id, so tf cannot relate it to {target or source or 'any frame'}")
        if self._rivals:
            for frame in sorted(set(self.to_root(source)) ^ set(self.to_root(target))):
                self._require_one_parent(frame, stamp)
        pose = self._between(target, source, stamp)
        pose.flags.writeable = False
        if not self._rivals and self.to_root(source, fixed_only=True)[-1] == self.to_root(target, fixed_only=True)[-1]:
            self._fixed[target, source] = pose
        return pose

    def frames(self) -> set[str]:
        """Every frame that a transform names."""
        links = (*self._by_child.values(), *self._rivals.values())
        return {frame for history in links for frame in (history.parent, history.child)}

    def to_root(self, frame: str, fixed_only: bool = False) -> list[str]:
        """`frame` and its ancestors, or only those that it does not move against."""
        frames = [frame]
        while (history := self._by_child.get(frames[-1])) and history.parent not in frames:
            if fixed_only and history.has_moved:
                break
            frames.append(history.parent)
        return frames

    def moving_in(self, frame: str) -> list[str]:
        """The ancestors that `frame` is not fixed to by static links, the nearest first."""
        frames = self.to_root(frame)
        first = next((at for at, child in enumerate(frames[:-1]) if not self._by_child[child].static), len(frames))
        return frames[first + 1 :]

    def latest(self, frame: str) -> float:
        """The newest stamp of the nearest link above `frame` that is not static; -inf if there is none."""
        links = (self._by_child[child] for child in self.to_root(frame)[:-1])
        return next((link.latest for link in links if not link.static), -math.inf)

    def _require_one_parent(self, frame: str, stamp: float) -> None:
        """tf2 follows whichever parent it heard last. That is harmless only where both put the frame in one place."""
        link, rival = self._by_child.get(frame), self._rivals.get(frame)
        if (
            not link
            or not rival
            or not (rival.static or (stamp if link.static else link.latest) - rival.latest < _RIVAL_SILENCE)
        ):
            return
        with suppress(InputError):
            if same_mount(link.at(stamp), self._between(link.parent, rival.parent, stamp) @ rival.at(stamp)):
                return
        if link.parent == rival.parent:
            raise InputError(_two_values(link.parent, frame))
        parents = " and ".join(sorted((link.parent, rival.parent)))
        raise InputError(f"tf gives {frame} two parents, {parents}; stop one of the two publishers")

    def _between(self, target: str, source: str, stamp: float) -> np.ndarray:
        from_source, from_target = self.to_root(source), self.to_root(target)
        shared = next((frame for frame in from_source if frame in from_target), None)
        if shared is None:
            raise InputError(
                f"tf has no link between {target} and {source}: {self._place(from_target)}, {self._place(from_source)}"
            )
        pose = self._chain(from_source, shared, stamp)
        return pose if shared == target else np.linalg.inv(self._chain(from_target, shared, stamp)) @ pose

    def _chain(self, frames: list[str], ancestor: str, stamp: float) -> np.ndarray:
        pose = np.eye(4)
        for child in frames[: frames.index(ancestor)]:
            pose = self._by_child[child].at(stamp) @ pose
        return pose

    def _place(self, frames: list[str]) -> str:
        if len(frames) > 1:
            return f"{frames[0]} is under {frames[-1]}"
        return f"{frames[0]} is a root" if frames[0] in self.frames() else f"{frames[0]} is in no transform"


def _two_values(parent: str, child: str) -> str:
    return f"tf gives two values for {child} in {parent}; stop one of the two publishers"
