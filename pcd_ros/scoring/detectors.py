"""The kinds of detector under test. This is the one place that lists them."""

from __future__ import annotations

from pcd_ros.scoring.boxes.under_test import BoxesUnderTest, BoxTopics
from pcd_ros.scoring.camera.under_test import CameraUnderTest
from pcd_ros.scoring.reference import Reference
from pcd_ros.scoring.under_test import DetectorUnderTest
from pcd_ros.sensors.types import CameraTopics
from pcd_ros.settings import Settings

DetectorTopics = CameraTopics | BoxTopics  # of any kind; each has a `name`, and compares by value
NOT_FOUND_YET = CameraTopics()  # stands in while there is none, so that the other inputs are still reported


def detector_under_test(topics: DetectorTopics, settings: Settings, reference: Reference) -> DetectorUnderTest:
    """A detector of the kind that has such topics."""
    if isinstance(topics, BoxTopics):
        return BoxesUnderTest(topics, settings, reference)
    return CameraUnderTest(topics, settings, reference)
