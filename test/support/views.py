"""Simulated pictures, and what a camera's watch makes of them."""

from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks.spoilt_views import STREETS
from pcd_ros.envelope.conditions import ViewWatch, conditions_of
from pcd_ros.sensors.image_health import ImageMonitor
from pcd_ros.sensors.types import Frame
from pcd_ros.simulation.camera import Renderer
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.scene import World
from pcd_ros.simulation.weather import CLEAR


@cache
def _street(name):
    scenario = Scenario.model_validate({"camera": {"width": 480, "height": 270}, **STREETS[name]})
    return World(scenario), Renderer(scenario)


@cache
def picture(street="town", time=0.0, weather=CLEAR):
    world, renderer = _street(street)
    bgr = renderer.render(replace(world.at(time), weather=weather), np.random.default_rng(round(100 * time)))
    bgr.flags.writeable = False
    return bgr


def health_of(bgr, **mount):
    return ImageMonitor("").measure(Frame(0.0, "camera", bgr), **mount)


def conditions_in(bgr):
    return conditions_of(health_of(bgr))


def watched(pictures, rate):
    """The watch after each picture."""
    monitor, watch = ImageMonitor(""), ViewWatch()
    for index, bgr in enumerate(pictures):
        watch.add(monitor.measure(Frame(index / rate, "camera", bgr)), index / rate)
        yield watch
