"""What a replay of either kind gives."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from pcd_ros.samples import Samples
from pcd_ros.sensors.types import CameraTopics
from pcd_ros.tools.replay.ghost_table import Ghosts
from pcd_ros.tools.replay.timeline import Timeline


@dataclass(frozen=True)
class ClosedLoop:
    """What a drive under the limit adds to a replay."""

    figures: dict[str, Any]  # `drive` in the summary
    section: dict[str, Any]  # the context of its part of the page
    pictures: str  # the name of the bag of its images in the output folder; empty if none was kept


@dataclass(frozen=True)
class Outcome:
    """The stages' results, before they become files."""

    samples: Samples
    timeline: Timeline
    skipped: dict[str, int]  # input that could not be used, by cause
    warnings: list[str] = field(default_factory=list)
    inputs: dict[str, str] = field(default_factory=dict)  # the role of each topic that was read
    detector: dict[str, Any] = field(default_factory=dict)  # its provenance; empty for a table
    frames: dict[str, int] = field(default_factory=dict)
    cameras: tuple[CameraTopics, ...] = ()  # each with the topic that its detections are on
    detectors_3d: tuple[str, ...] = ()  # their topics; the cameras are then only witnesses
    ghosts: Ghosts | None = None  # None where no detection could be judged, as in a table
    labelled: Samples | None = None  # with labels: a sample for each scorable one
    agreement: dict[str, Any] = field(default_factory=dict)  # with labels: what they add to the summary
    closed_loop: ClosedLoop | None = None
