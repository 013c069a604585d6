"""Class ids that are read from another detector's list."""

from dataclasses import replace

import numpy as np
from support.reference import each, record, run

from pcd_ros.sensors.types import Detections

CARS = """
duration: 3
speed: 8
actors:
  - {kind: sedan, x: 25, speed: 8}
  - {kind: suv, x: 30, y: -4, speed: 7}
  - {kind: sedan, x: 28, y: 4, speed: 9}
"""


def labelled_as(name):
    return each(lambda found: replace(found, class_name=np.full(len(found.box), name)))


def test_cars_whose_boxes_count_as_cyclists_are_misses_and_the_labels_are_blamed():
    result = run(record(CARS).seen(within=60).changed(Detections, labelled_as("cyclist")))
    assert "class vehicle, but their labels count as cyclist" in result.stage.warnings["/detections"]
    vehicles = result.samples[result.samples.class_name == "vehicle"]
    assert set(vehicles.quality) == {0} and len(set(vehicles.track)) >= 2


def test_the_right_labels_are_not_blamed_and_nor_is_a_detector_that_finds_nothing():
    assert not run(record(CARS).seen(within=60)).stage.warnings
    assert not run(record(CARS).seen(within=1)).stage.warnings
