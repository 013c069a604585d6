"""One camera's channel: its view, its detections waiting for the reference, and its reports."""

from __future__ import annotations

import math
from collections import Counter, deque
from dataclasses import replace

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.samples import Samples
from pcd_ros.scoring.answers import Answers
from pcd_ros.scoring.camera.scorers import Scored, Scorer
from pcd_ros.scoring.camera.view import View
from pcd_ros.scoring.history import SAME_IMAGE, SPAN, History
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.clocks import JUMP
from pcd_ros.sensors.transforms import TransformTree
from pcd_ros.sensors.types import CameraTopics, Detections, ImageHealth

LONGEST_WAIT = 3.0  # s for the data of a range sensor that is working, but late
UNMATCHED = 10  # answers in a row whose stamps are no image's, before that is said


class Mount:
    """What is known of a camera's model and place. It outlasts a jump of the clock."""

    def __init__(self, tree: TransformTree, base_frame: str) -> None:
        self.model: Camera | None = None
        self.view: View | None = None  # as of the latest look
        self.problem = ""  # why that found none
        self.size: tuple[int, int, str] | None = None  # and frame, of the latest image
        self._tree, self._base_frame = tree, base_frame
        self._made_of: tuple[object, ...] = ()

    def add(self, data: Camera | ImageHealth) -> None:
        """Take in a CameraInfo, or the size of an image."""
        if isinstance(data, Camera):
            self.model = data
        else:
            self.size = data.width, data.height, data.frame_id

    def look(self, stamp: float) -> View | None:
        """The camera's view at `stamp`, for images of the size that they now have."""
        try:
            self.view, self.problem = self._view_at(stamp), ""
        except InputError as error:
            self.view, self.problem = None, str(error)
        return self.view

    def _view_at(self, stamp: float) -> View:
        if (model := self.model) is None:
            raise InputError("no CameraInfo has come")
        width, height, frame_id = self.size or (model.width, model.height, "")
        frame_id = model.frame_id or frame_id
        pose = self._tree.lookup(self._base_frame, frame_id, stamp)
        made_of = (model.focal, model.centre, model.lens, model.width, model.origin, self.size, pose.tobytes())
        if self.view and made_of == self._made_of:
            return self.view
        self._made_of = made_of
        return View.of(replace(model, frame_id=frame_id).for_size(width, height), pose)


class Channel:
    """One camera on one timeline. Stamps come on its own clock, `shift` behind that of the world."""

    def __init__(self, topics: CameraTopics, mount: Mount, scorer: Scorer, skips: bool, skipped: Counter[str]) -> None:
        self.last = Scored()  # of the latest frame that could be scored
        self.latency = 0.0
        self.uncovered = 0  # frames in a row without a reference
        self._topics, self._mount, self._scorer, self._skipped = topics, mount, scorer, skipped
        self._images: History[float] = History()  # when each was received
        self._image_at, self._shift, self._unmatched = -math.inf, 0.0, 0
        self._answers = Answers(skips)
        self._waiting: deque[tuple[float, Detections]] = deque()

    @property
    def stamp(self) -> float:
        """Of the latest frame."""
        return max(self._images.latest, self._answers.latest, 0.0)

    @property
    def stamps_are_own(self) -> bool:
        """Whether the detections bear other stamps than the images."""
        return self._unmatched >= UNMATCHED

    def add_image(self, stamp: float, shift: float, now: float) -> None:
        """Note that an image was taken."""
        self._images.add(stamp, now)
        self._image_at, self._shift = now, shift
        self._waiting.extend((now, each) for each in self._answers.overdue(self._images.stamps, self.latency))

    def add_detections(self, detections: Detections, was_alive: bool, now: float) -> bool:
        """Whether the message shows that the detector works. Raises InputError if its stamps are on another clock."""
        stamp, topic = detections.stamp, self._topics.detections
        if self._images.stamps and not -SPAN < stamp - self._images.latest < now - self._image_at + JUMP:
            if not was_alive:
                raise InputError(f"its stamps are not those of the images of the last {SPAN:.0f} s")
            self._skipped[f"{topic}: stamp far from the camera's"] += 1
            return False
        if (image_at := self._images.nearest(stamp)) is not None:
            # A camera that is itself late shows only against the range sensors' stamps.
            waited = now - image_at + max(-self.last.offset, 0.0)
            self.latency = max(waited, self._scorer.ahead_of(stamp + self._shift) - 6 * SAME_IMAGE)
            self._unmatched = (self._unmatched + 1) * (self._images.nearest(stamp, SAME_IMAGE) is None)
        if stamp <= self._answers.latest:
            self._skipped[f"{topic}: stamp repeated or out of order"] += 1
            return False
        self._waiting.extend((now, each) for each in self._answers.add(detections, self._images.stamps))
        return True

    def is_due(self, now: float, expected: bool) -> bool:
        """Whether a frame waits that the reference now covers or never will. It is `expected` while it works."""
        if not self._waiting:
            return False
        received, detections = self._waiting[0]
        return (
            not expected or now - received >= LONGEST_WAIT or self._scorer.ahead_of(detections.stamp + self._shift) >= 0
        )

    @property
    def is_waiting(self) -> bool:
        """Whether any frame waits."""
        return bool(self._waiting)

    def score_next(self, now: float) -> tuple[float, Scored]:
        """The stamp and the outcome of the first frame that waits."""
        detections = self._waiting.popleft()[1]
        moved = replace(detections, stamp=detections.stamp + self._shift) if self._shift else detections
        scored = self._scorer.score(moved, self._mount.look(moved.stamp))
        if scored is None:
            self.uncovered += 1
            self._skipped["frame: no reference at its stamp"] += 1
            return detections.stamp, Scored()
        self.uncovered, self.last = 0, scored
        return detections.stamp, scored._replace(samples=self._dated(scored.samples, now))

    def finish(self, now: float) -> Samples:
        """The samples that are still pending."""
        self.last = self.last._replace(provisional=self.last.provisional[:0])
        return self._dated(self._scorer.finish(), now)

    def _dated(self, samples: Samples, now: float) -> Samples:
        if not len(samples):
            return samples
        time, camera_time = samples.time - self._shift, self._images.latest + now - self._image_at
        return replace(samples, time=time, scored_at=np.maximum(time, camera_time) if self._images.stamps else time)
