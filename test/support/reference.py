"""Short simulated drives through the quality stage."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from ruamel.yaml import YAML

from benchmarks.range_data import Recording, simulated
from pcd_ros.samples import Samples
from pcd_ros.scoring.stage import QualityStage
from pcd_ros.sensors.types import Cloud, Detections
from pcd_ros.settings import Settings
from pcd_ros.tools.evaluation.agreement import compare
from pcd_ros.tools.evaluation.labelled import score_labels
from pcd_ros.world.ego import EgoState
from pcd_ros.world.lidar.cells import find_obstacles
from pcd_ros.world.lidar.clusters import pieces_of
from pcd_ros.world.lidar.sweeps import MountedCloud, points_of
from pcd_ros.world.tracking.size import BETWEEN_RETURNS

CHEAP = {
    "poles": False,
    "camera": {"rate": 5},
    "lidar": {"beams": 40, "lowest": -11, "field_of_view": 66, "step": 0.25},
}


@cache
def record(text, truth=False):
    """The drive that a scenario's YAML describes, with a LiDAR that is cheap to simulate."""
    given = YAML(typ="safe").load(text)
    return simulated(
        CHEAP | {key: CHEAP[key] | value if key in ("camera", "lidar") else value for key, value in given.items()},
        truth,
    )


@dataclass(frozen=True)
class Run:
    recording: Recording
    stage: QualityStage
    reports: list

    @property
    def frames(self):
        return [report for report in self.reports if report.is_frame]

    @property
    def samples(self):
        return Samples.join([report.samples for report in self.reports])

    def figures(self, class_name="vehicle", samples=None):
        detections = [data for _, _, data in self.recording.events if isinstance(data, Detections)]
        labels = self.recording.labels
        return compare(self.samples if samples is None else samples, score_labels(labels, detections), labels)[
            class_name
        ]

    def of(self, camera):
        """What one of several cameras got."""
        (topics,) = (each for each in self.recording.cameras if f"/{camera}/" in each.image)
        return Run(self.recording.of(topics), self.stage, [each for each in self.reports if each.camera == topics.name])

    def problems(self):
        return {each.role: each.problem for each in self.reports[-1].inputs if each.problem}


def run(recording, **settings):
    stage = recording.stage(Settings(**settings))
    return Run(recording, stage, list(recording.through(stage)))


def each(change):
    """For `Recording.changed`: the same message at the same time, with other data."""
    return lambda now, topic, data: [(now, topic, change(data))]


def rings(beams, ground=lambda x, y: 0 * x, height=1.8):
    """(3, N) points where a LiDAR's beams meet the ground, around the sensor."""
    elevation = np.radians(np.linspace(-15, 15, beams))[:, None, None]
    bearing = np.radians(np.arange(-35, 35, 0.3))[:, None]
    steps = np.arange(2, 90, 0.05)
    x, y, z = steps * np.cos(bearing), steps * np.sin(bearing), steps * np.tan(elevation)
    below = z <= ground(x, y) - height
    beam, column = np.nonzero(below.any(axis=2))
    step = below.argmax(axis=2)[beam, column]
    return np.array([x[column, step], y[column, step], z[beam, 0, step]], np.float32)


def obstacles_among(points):
    """What stands on the ground among (3, N) points around a sensor at base_frame, and its pieces."""
    part = MountedCloud("/lidar", 1.0, Cloud(1.0, "lidar", np.float32(points.T)), np.eye(4))
    obstacles = find_obstacles(points_of([part], EgoState(1.0), 0.0, 250.0), BETWEEN_RETURNS)
    return obstacles, pieces_of(obstacles.cells, obstacles.pieces)[0]
