"""One detector's frames, which wait here until its reference has reached them."""

from __future__ import annotations

import math
from collections import Counter, deque
from typing import NamedTuple

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.samples import Samples
from pcd_ros.scoring.answers import Answers
from pcd_ros.scoring.history import COVERS, SAME_IMAGE, SPAN, History
from pcd_ros.scoring.types import Scored
from pcd_ros.scoring.under_test import Answer, DetectorUnderTest
from pcd_ros.sensors.clocks import JUMP

LONGEST_WAIT = 3.0  # s for the data of a range sensor that is working, but late
IN_A_ROW = 5  # frames with the same trouble, before that is said


class _Waiting(NamedTuple):
    received: float
    stamp: float
    answer: Answer | None


class Channel:
    """Stamps come and go on the detector's own clock. It is asked to score them on the world's."""

    def __init__(self, detector: DetectorUnderTest, skipped: Counter[str]) -> None:
        self.detector, self._skipped = detector, skipped
        self.start_over()

    def start_over(self) -> None:
        """Forget every frame, since none can be compared with those to come."""
        self.detector.start_over()
        self.last = Scored()  # of the latest frame that could be scored
        self.latency = 0.0
        self._frames: History[float] = History()  # when each was received
        self._frame_at = -math.inf
        self._shift = 0.0  # s from the detector's clock to the world's
        self._answers = Answers(self.detector.answers_every_frame)
        self._waiting: deque[_Waiting] = deque()
        self._uncovered = 0  # frames in a row without a reference
        self._unmatched = 0  # answers in a row whose stamps are no frame's

    @property
    def stamp(self) -> float:
        """Of the latest frame."""
        return max(self._frames.latest, self._answers.latest, 0.0)

    @property
    def is_waiting(self) -> bool:
        """Whether any frame waits."""
        return bool(self._waiting)

    @property
    def is_out_of_step(self) -> bool:
        """Whether the reference has had nothing at the stamps of the latest frames."""
        return self._uncovered >= IN_A_ROW

    @property
    def stamps_are_own(self) -> bool:
        """Whether the answers bear other stamps than the frames."""
        return self._unmatched >= IN_A_ROW

    def add_frame(self, stamp: float, aligned: float, now: float) -> None:
        """Note that a frame was taken. `aligned` is its stamp on the world's clock."""
        self._frames.add(stamp, now)
        self._frame_at, self._shift = now, aligned - stamp
        unanswered = self._answers.overdue(self._frames.stamps, self.latency)
        self._waiting += (_Waiting(now, each, None) for each in unanswered)
        self.detector.note_frame(aligned, now)

    def add_answer(self, answer: Answer, was_alive: bool, now: float) -> bool:
        """Whether the message shows that the detector works. Raises InputError if its stamps are on another clock."""
        stamp, topic, frame = answer.stamp, self.detector.detections_topic, self.detector.frame_word
        if self._frames.stamps and not -SPAN < stamp - self._frames.latest < now - self._frame_at + JUMP:
            if not was_alive:
                raise InputError(f"its stamps are not those of the {frame}s of the last {SPAN:.0f} s")
            self._skipped[f"{topic}: stamp far from the {frame}s'"] += 1
            return False
        self._compare_with_its_frame(stamp, now)
        if stamp <= self._answers.latest:
            self._skipped[f"{topic}: stamp repeated or out of order"] += 1
            return False
        self._waiting += (_Waiting(now, each, None) for each in self._answers.add(answer, self._frames.stamps))
        self._waiting.append(_Waiting(now, stamp, answer))
        return True

    def is_due(self, now: float, expected: bool) -> bool:
        """Whether a frame waits that the reference now covers or never will. It is `expected` while it works."""
        if not self._waiting:
            return False
        received, stamp, _ = self._waiting[0]
        return not expected or now - received >= LONGEST_WAIT or self.detector.ahead_of(stamp + self._shift) >= 0

    def score_next(self, now: float) -> tuple[float, Scored]:
        """The stamp and the outcome of the first frame that waits."""
        _, stamp, answer = self._waiting.popleft()
        scored = self.detector.score(stamp + self._shift, answer)
        if scored is None:
            self._uncovered += 1
            self._skipped["frame: no reference at its stamp"] += 1
            return stamp, Scored()
        self._uncovered, self.last = 0, scored
        return stamp, self._dated(scored, now)

    def finish(self, now: float) -> Scored:
        """What is still pending."""
        self.last = self.last._replace(provisional=self.last.provisional[:0])
        return self._dated(self.detector.finish(), now)

    def _compare_with_its_frame(self, stamp: float, now: float) -> None:
        frame_at = self._frames.nearest(stamp)
        if frame_at is None:
            return
        waited = now - frame_at + max(-self.last.offset, 0.0)
        behind_reference = self.detector.ahead_of(stamp + self._shift) - COVERS  # shows a sensor that is itself late
        self.latency = max(waited, behind_reference)
        is_a_frames = self._frames.nearest(stamp, SAME_IMAGE) is not None
        self._unmatched = 0 if is_a_frames else self._unmatched + 1

    def _dated(self, scored: Scored, now: float) -> Scored:
        if scored.refuted:
            refuted = tuple(each._replace(time=each.time - self._shift) for each in scored.refuted)
            scored = scored._replace(refuted=refuted)
        if not len(samples := scored.samples):
            return scored
        time, own_time = samples.time - self._shift, self._frames.latest + now - self._frame_at
        scored_at = np.maximum(time, own_time) if self._frames.stamps else time
        return scored._replace(samples=Samples(**vars(samples) | {"time": time, "scored_at": scored_at}))
