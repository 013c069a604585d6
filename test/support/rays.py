"""Clouds and scans of upright boxes on a level road, and a reference that is fed with them."""

from collections import Counter

import numpy as np

from pcd_ros.compiled import load_kernels
from pcd_ros.scoring.reference import Reference
from pcd_ros.sensors.monitor import TopicMonitor
from pcd_ros.sensors.types import Cloud, Link, Links, Motion, Role
from pcd_ros.settings import Settings
from pcd_ros.simulation.lidar import fan

ROOF = (0.6, 0.0, 1.85)
AHEAD = fan(np.arange(-60, 60, 0.4), np.linspace(-15, 3, 32)).T.astype(float)
AROUND = fan(np.arange(-180, 180, 0.4), np.linspace(-15, 3, 32)).T.astype(float)


def ranges(rays, origin, boxes):
    """Along (N, 3) rays to the road or to boxes of x, y, length, width and height; inf for none."""
    with np.errstate(divide="ignore", invalid="ignore"):
        hit = np.where(rays[:, 2] < 0, -origin[2] / rays[:, 2], np.inf)
        for x, y, length, width, height in boxes:
            corners = np.array([[x - length / 2, y - width / 2, 0], [x + length / 2, y + width / 2, height]])
            through = (corners[:, None] - origin) / rays
            enters, leaves = through.min(axis=0).max(axis=1), through.max(axis=0).min(axis=1)
            hit = np.where((enters > 0) & (enters < leaves), np.minimum(hit, enters), hit)
    return hit


def points(boxes=(), rays=AHEAD, origin=ROOF, reach=80.0):
    hit = ranges(rays, np.array(origin), boxes)
    return (rays[hit < reach] * hit[hit < reach, None]).astype(np.float32)


class Vehicle:
    """Drives at 10 Hz, with a twist and sensors in the frame `lidar`."""

    def __init__(self, mount=ROOF, roles=None, **settings):
        load_kernels()
        self.reference, self.now, self.x = Reference(Settings(**settings), Counter()), 100.0, 0.0
        roles = {"/twist": Role.MOTION} | (roles or {"/points": Role.LIDAR})
        self._monitors = {topic: TopicMonitor(role, topic, self.now) for topic, role in roles.items()}
        self.reference.expect(self._monitors.values())
        pose = np.eye(4)
        pose[:3, 3] = self.mount = mount
        self.reference.tree.add(Links((Link(0.0, "base_link", "lidar", pose),), static=True))

    def send(self, topic, data):
        self.reference.add(topic, data, data.stamp, self.now)
        self._monitors[topic].beat(self.now)

    def move(self, speed=0.0, curvature=0.0):
        self.now, self.x = self.now + 0.1, self.x + speed / 10
        self.send("/twist", Motion(self.now, "", np.array([speed, 0, 0]), np.array([0, 0, speed * curvature])))

    def look(self, boxes=(), **more):
        """At boxes whose x is along the road."""
        around = [(x - self.x, *rest) for x, *rest in boxes]
        self.send("/points", Cloud(self.now, "lidar", points(around, origin=self.mount, **more)))

    def drive(self, seconds, boxes=(), speed=0.0, **more):
        for _ in range(round(10 * seconds)):
            self.move(speed)
            self.look(boxes, **more)
        return self.free_path

    @property
    def free_path(self):
        return self.reference.free_path(self.now)

    @property
    def snapshot(self):
        snapshots = self.reference.snapshots
        return snapshots.nearest(snapshots.latest)
