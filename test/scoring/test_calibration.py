import re

import numpy as np
import pytest
from support.reference import record, run

TRAFFIC = """
duration: 7
actors: [{kind: sedan, x: 35, speed: 12}, {kind: van, x: 45, y: 3.5, speed: 12}]
"""
PIXELS_PER_DEGREE = 17.2


def knocked(scenario, left, down, start=2.0, end=np.inf):
    pixels = np.array([left, -down]) * PIXELS_PER_DEGREE
    recording = record(scenario).seen(shift=lambda elapsed: pixels * (start <= elapsed < end))
    result = run(recording)
    return result, [report.stamp - recording.start for report in result.frames if report.calibration_fault]


@pytest.mark.parametrize(("left", "down"), [(2, 0), (-6, 0), (0, 1.5), (1, -1)])
def test_a_knocked_camera_is_a_calibration_fault_and_gives_no_misses(left, down):
    result, faulty = knocked(TRAFFIC, left, down)
    assert 2 < faulty[0] < 3
    across, along = map(float, re.findall(r"([\d.]+)°", result.frames[-1].calibration_fault))
    assert (across, along) == pytest.approx((abs(left), abs(down)), abs=0.3)
    assert result.samples.quality.min() > 0.6
    assert not len(result.frames[-1].provisional)


def test_the_fault_says_which_way():
    assert re.search(r"° left and .*° down", knocked(TRAFFIC, 2, 1)[0].frames[-1].calibration_fault)


def test_a_camera_that_is_wrong_from_the_start_is_found():
    assert knocked(TRAFFIC, 3, 0, start=0)[1][0] < 2


def test_one_car_that_used_to_line_up_is_enough():
    assert knocked("{duration: 12, actors: [{kind: sedan, x: 30, speed: 12}]}", 3, 0)[1][0] < 3.5


def test_the_fault_ends_when_the_camera_is_back():
    result, faulty = knocked(TRAFFIC, 3, 0, end=4)
    assert faulty[-1] < 5.2
    assert len(result.frames[-1].samples) == 2


def test_a_short_jolt_is_no_fault_and_its_samples_are_kept():
    result, faulty = knocked(TRAFFIC, 0, 2, end=2.3)
    assert not faulty
    assert len(result.samples) == len(knocked(TRAFFIC, 0, 0)[0].samples)


def test_a_camera_that_finds_nothing_is_missing_and_not_miscalibrated():
    result = run(record(TRAFFIC).seen(within=0))
    assert not any(report.calibration_fault for report in result.reports)
    assert result.figures()["misses_found"] > 0.9
