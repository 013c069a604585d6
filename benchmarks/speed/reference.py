"""The quality stage for one frame: a sweep, a radar scan and the detections, through to samples."""

import statistics
import time
from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from benchmarks.range_data import simulated
from benchmarks.timing import Timing, median_ms
from pcd_ros.scoring.stage import QualityStage
from pcd_ros.sensors.types import Cloud
from pcd_ros.settings import Settings

BUSY_STREET = {"duration": 3, "traffic": {"parked": 90, "oncoming": 40, "pedestrians": 90, "hedges": 20}}
LIDARS = (
    {"beams": 16, "highest": 15, "field_of_view": 360},
    {"beams": 64, "field_of_view": 360, "step": 0.18},
    {"beams": 128, "field_of_view": 120, "step": 0.1},
)


def plain_clusters(points):
    """The least that a reference needs, the usual way: ground by grid cell, then connected components."""
    points = points[(np.abs(points[:, :2]) < 100).all(axis=1)]
    coarse = ((points[:, :2] + 100) / 2).astype(int)
    ground = np.full((100, 100), np.inf, np.float32)
    np.minimum.at(ground, tuple(coarse.T), points[:, 2])
    above = points[points[:, 2] > ground[tuple(coarse.T)] + 0.3]
    occupied = np.zeros((500, 500), bool)
    occupied[tuple(((above[:, :2] + 100) / 0.4).astype(int).T)] = True
    return ndimage.find_objects(ndimage.label(occupied, np.ones((3, 3)))[0])


def frame_times(recording):
    """Milliseconds from one frame's report to the next, and the most objects that one showed."""
    stage, times, objects, start = QualityStage(Settings(), recording.start), [], 0, time.perf_counter()
    for now, topic, data in recording.events:
        stage.receive(topic, data, now)
        for report in stage.poll(now):
            if report.is_frame:
                times.append(1e3 * (time.perf_counter() - start))
                objects, start = max(objects, len(report.references)), time.perf_counter()
    return times[3:], objects


def measure() -> Iterator[Timing]:
    for lidar in LIDARS:
        recording = simulated(BUSY_STREET | {"lidar": lidar}).seen(within=80)
        points = next(data.points for *_, data in recording.events if isinstance(data, Cloud))
        runs = [frame_times(recording) for _ in range(5)]
        times = [each for run, _ in runs for each in run]
        size = f"{len(points):,} points, radar, {runs[0][1]} road users"
        peer = median_ms(lambda points=points: plain_clusters(points))
        yield Timing(
            "quality stage, a frame", "Python", size, statistics.median(times), "numpy, clustering alone", peer
        )
        yield Timing("quality stage, 99th percentile", "Python", size, float(np.percentile(times, 99)))
