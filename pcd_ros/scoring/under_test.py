"""What the quality stage knows of a detector under test. Each kind has a package beside this file, as `camera` has."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, NamedTuple, Protocol

import numpy as np

from pcd_ros.scoring.types import Scored
from pcd_ros.sensors.monitor import InputHealth


class Answer(Protocol):
    """The detections of one frame, of any kind."""

    @property
    def stamp(self) -> float:
        """The frame's, on the detector's own clock."""

    @property
    def class_name(self) -> np.ndarray:
        """(N,) of each detection."""

    @property
    def others(self) -> int:
        """How many more its message had, that are of no class or unusable."""


class Arrival(NamedTuple):
    """What one message means for a detector's frames. It may be both a frame and its answer, or neither."""

    frame: float | None = None  # the stamp of a frame that the detector's sensor has taken
    answer: Answer | None = None
    starts_over: bool = False  # earlier frames cannot be compared with this one


class DetectorUnderTest(Protocol):
    """A name, a field of view, a reference, and a way to score a frame. Stamps are the world's, except in `read`."""

    name: str  # `camera` in messages and tables
    frame_word: str  # what a sentence for the user calls one of its frames
    topics: Collection[str]  # all that it reads
    detections_topic: str
    reference_topic: str  # of a reference of its own; empty if it is scored against the world
    has_images: bool  # whether the envelope is to expect ImageHealth under its name
    answers_every_frame: bool  # that it looks at, also with nothing; else a frame without an answer may be a miss

    @property
    def field_of_view(self) -> tuple[float, float] | None:
        """Its right and left bearing in base_frame; None until that is known."""

    def expect(self, topics: Any) -> None:
        """Take its kind's choice of topics, whenever that changes."""

    def start_over(self) -> None:
        """Forget every frame and track, but not the sensor's model and place."""

    def read(self, topic: str, data: Any, latest: float) -> Arrival:
        """Take a decoded message of one of its topics. `latest` is the stamp of its latest frame, on its own clock."""

    def note_frame(self, stamp: float, now: float) -> None:
        """Hear that a frame has been placed in the world's time."""

    def ahead_of(self, stamp: float) -> float:
        """By how many seconds its reference has got past a frame; negative while it has not reached it."""

    def score(self, stamp: float, answer: Any) -> Scored | None:
        """Ask which tracks it should see in a frame, and how well a detection overlaps each.

        `answer` is None where it found nothing and did not say so. The result is None without a reference at `stamp`.
        """

    def finish(self) -> Scored:
        """The samples and ghosts that are still pending, when no more frames will come."""

    def reach(self) -> dict[str, float] | None:
        """By class, how far a reference of its own could notice a miss, where that is not as far as any."""
        return None

    def missing_input(self, now: float) -> InputHealth | None:
        """What it lacks to place its detections in the world, once that should have come."""
