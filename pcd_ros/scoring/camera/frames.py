"""One camera's frame, kept so that objects can still be scored in it once it is known what they are."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from pcd_ros.scoring.camera.cover import covered_share
from pcd_ros.scoring.camera.flood import by_chance
from pcd_ros.scoring.camera.overlaps import overlaps
from pcd_ros.scoring.camera.view import View
from pcd_ros.scoring.matching import counts_for, with_riders
from pcd_ros.scoring.outlook import Outlook
from pcd_ros.sensors.types import Detections
from pcd_ros.world.kinds import Kinds
from pcd_ros.world.world import Snapshot


class Frame(Outlook[View]):
    """The sightings and detections of one image, and which track each detection has gone to."""

    def __init__(
        self, snapshot: Snapshot, view: View, detections: Detections, kinds: Kinds, offsets: np.ndarray
    ) -> None:
        """`offsets` are those of `Timing`."""
        super().__init__(snapshot, view, detections.stamp, kinds, offsets)
        self.detections, self.riderless = with_riders(detections)
        self.confidence = np.ascontiguousarray(self.detections.confidence, np.float64)
        self.found = np.ascontiguousarray(self.detections.box, np.float64)
        self.counts_for = counts_for(kinds.names, detections.class_name)  # (classes, detections)
        numbers = {name: number for number, name in enumerate(kinds.names)}
        self.labels = [numbers.get(name, -1) for name in detections.class_name.tolist()]

    @cached_property
    def edge_rays(self) -> np.ndarray:
        """(M, 4, 3) those of the detections."""
        return self.view.edge_rays(self.found)

    def overlaps(self, box: np.ndarray, ids: np.ndarray, solids: np.ndarray | None = None) -> np.ndarray:
        slack = np.zeros(len(box))
        if solids is not None and any(solids["slack"].tolist()):
            slack = solids["slack"] * self.view.camera.focal[0] / np.abs(solids["centre"])
        return overlaps(box, slack, self.found)

    def _covered(self, box: np.ndarray, counts: np.ndarray) -> np.ndarray:
        return covered_share(box, self.found, counts)

    def _by_chance(self, box: np.ndarray, quality: np.ndarray, spare: np.ndarray) -> np.ndarray:
        return by_chance(box, quality, self.found, self.confidence, spare, float(self.view.camera.width))
