"""Inputs for `pcd replay`, and its outputs read back."""

import csv
import json

import numpy as np

from pcd_ros.cli.main import main
from pcd_ros.envelope.profile import profile_of, save_profile
from pcd_ros.recordings.tables import read_samples, write_samples
from pcd_ros.samples import Samples
from pcd_ros.sensors.types import ImageHealth
from pcd_ros.settings import Settings
from pcd_ros.simulation.drive import write_bag
from pcd_ros.simulation.scenario import Scenario

APPROACH = {
    "duration": 2,
    "speed": 8,
    "camera": {"rate": 3, "width": 640, "height": 360},
    "lidar": {"beams": 32},
    "actors": [{"kind": "sedan", "x": 32}],
}
BETWEEN_TWO_CARS = {
    "duration": 4,
    "speed": 0,
    "poles": False,
    "camera": {"rate": 5, "width": 320, "height": 180},
    "cameras": {"front": {}, "rear": {"yaw": 180}},
    "lidar": {"rate": 5, "beams": 32, "step": 0.5},
    "radar": {"rate": 0},
    "detector": {},
    "actors": [{"kind": "sedan", "x": 18, "y": 3}, {"kind": "sedan", "x": -15, "y": 3}],
}
FRONT, REAR = (f"/camera/{name}/image_raw/compressed" for name in ("front", "rear"))


def pcd(*arguments):
    return main([str(argument) for argument in arguments])


def approach(path, **changes):
    write_bag(Scenario.model_validate(APPROACH | changes), path)
    return path


def passing_cars(path, cars=30, reach=60.0, start=1_700_000_000.0, late=0.0):
    """A table in which a car a second closes in from 100 m, and is found from `reach` on."""
    track, step = np.divmod(np.arange(cars * 48), 48)
    distance, time = 100.0 - 2 * step, start + track + step / 10
    write_samples(path, Samples.of(distance, 0.9 * (distance <= reach), time=time, scored_at=time + late, track=track))
    return path


def profile_of_another_detector(path):
    cars = read_samples(passing_cars(path.with_suffix(".csv")))
    camera = ImageHealth(0.0, "camera", 640, 360, 0.5, 0.2, 0.1, repeated=False, detector="last year's")
    save_profile(profile_of(cars, Settings(), camera), path)
    return path


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def summary(out):
    return json.loads((out / "summary.json").read_text())


def contents(out):
    return {path.relative_to(out): path.read_bytes() for path in out.rglob("*") if path.is_file()}
