"""What scoring does to save time changes no result."""

import numpy as np
import pytest
from support.reference import record, run

from pcd_ros.scoring.camera import hypotheses
from pcd_ros.scoring.camera.view import View
from pcd_ros.sensors.camera import Camera

LOOKING_AHEAD = np.array([[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 1.5], [0, 0, 0, 1]], float)


def test_a_view_projects_as_its_camera_does():
    camera = Camera(0.0, "eye", 640, 360, (500.0, 510.0), (320.0, 170.0), origin=(0.5, 0.1, -0.2))
    points = np.random.default_rng(0).uniform(-10, 10, (20, 8, 3))
    pixels = camera.project(points)
    assert np.isnan(pixels).any()
    assert View.of(camera, LOOKING_AHEAD).project(points) == pytest.approx(pixels, nan_ok=True)


def test_leaving_out_the_clutter_that_no_detection_fits_changes_no_sample(monkeypatch):
    street = record("{duration: 2, traffic: {parked: 60, pedestrians: 60, hedges: 20}}").seen(within=40)
    results = []
    for many in (0, np.inf):
        monkeypatch.setattr(hypotheses, "MANY_IDLE", many)
        results.append(run(street).samples)
    assert len(results[0])
    np.testing.assert_equal(*map(vars, results))
