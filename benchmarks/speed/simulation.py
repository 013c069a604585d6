"""The simulator's sensors, a fault on a recorded picture, and `pcd simulate`."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.timing import Timing, median_ms, pcd_ms
from pcd_ros.sensors.types import Role
from pcd_ros.settings import Settings
from pcd_ros.simulation.camera import Renderer
from pcd_ros.simulation.drive import Drive
from pcd_ros.simulation.faults import inject
from pcd_ros.simulation.lidar import Lidar
from pcd_ros.simulation.radar import Radar
from pcd_ros.simulation.scenario import load_scenario
from pcd_ros.simulation.scene import World
from pcd_ros.simulation.sensor_specs import CameraSpec, LidarSpec

LARGE = {"camera": CameraSpec(width=1920, height=1080), "lidar": LidarSpec(field_of_view=360)}
FOG = Settings.model_validate({"faults": {"fog": {"kind": "fog"}}})


def measure() -> Iterator[Timing]:
    random, traffic = np.random.default_rng(0), load_scenario("traffic")
    world = World(traffic)
    scene = world.at(10)
    yield Timing("Simulate a radar scan", "Python", "traffic", median_ms(partial(Radar(traffic).scan, scene, random)))
    for scenario in (traffic, traffic.model_copy(update=LARGE)):
        pixels = f"{scenario.camera.width} x {scenario.camera.height}"
        beams = f"{scenario.lidar.beams} beams, {scenario.lidar.field_of_view:g} degrees"
        yield Timing(
            "Simulate a picture", "Python", pixels, median_ms(partial(Renderer(scenario).render, scene, random))
        )
        yield Timing(
            "Simulate a LiDAR sweep", "Python", beams, median_ms(partial(Lidar(scenario).sweep, world, 10, random))
        )
        yield Timing(
            "Inject fog into a JPEG", "Python", pixels, _fog_ms(Drive(scenario.model_copy(update={"duration": 1})))
        )
    turning = traffic.model_copy(update={"lidar": LidarSpec(field_of_view=360, sweep_time=0.1)})
    yield Timing(
        "Simulate a LiDAR sweep",
        "Python",
        "the same, over 0.1 s",
        median_ms(partial(Lidar(turning).sweep, world, 10, random)),
    )
    yield Timing("pcd simulate", "CLI", "clear_day, 27 s", median_ms(_simulate, repeats=1))


def _fog_ms(drive: Drive) -> float:
    packets = list(drive.packets())
    images = sum(drive.roles[packet.topic] is Role.IMAGE for packet in packets)
    return median_ms(lambda: list(inject(packets, FOG, drive.roles, drive.cameras)), repeats=3) / images


def _simulate() -> None:
    with tempfile.TemporaryDirectory() as folder:
        pcd_ms("simulate", "clear_day", "--out", Path(folder, "drive"))
