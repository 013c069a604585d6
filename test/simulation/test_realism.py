"""The default detector on rendered pictures."""

import pytest
from support.simulation import decoded

from pcd_ros.detector.stage import DetectorStage
from pcd_ros.sensors.types import Role
from pcd_ros.settings import Settings
from pcd_ros.simulation.drive import Drive
from pcd_ros.simulation.scenario import Scenario, load_scenario
from pcd_ros.tools.evaluation.labelled import score_labels


@pytest.fixture(scope="module")
def quality():
    detector = DetectorStage(Settings())

    def of_car_and_pedestrian(name, distance, **car):
        """From a standing vehicle, this far from the end of an approach."""
        tree = load_scenario(name).model_dump() | {"duration": 0.1, "speed": 0}
        first, second = (actor | {"x": actor["x"] - 250 + distance} for actor in tree["actors"])
        drive = Drive(Scenario.model_validate(tree | {"actors": [first | car, second]}))
        (frame,) = decoded(drive.packets(), drive.roles, Role.IMAGE)
        return score_labels(drive.labels(), [detector.detect(frame)]).quality

    return of_car_and_pedestrian


def test_on_a_clear_day_quality_is_good_near_and_falls_with_distance(quality):
    assert min(*quality("clear_day", 8), *quality("clear_day", 20), quality("clear_day", 40)[0]) > 0.6
    assert max(quality("clear_day", 240)) < 0.5


def test_rain_hides_what_a_clear_day_shows_and_the_night_hides_more(quality):
    assert quality("clear_day", 75)[0] > 0.5 > quality("rainy_day", 75)[0]
    assert quality("rainy_day", 33).min() > 0.5 > quality("rainy_night", 33).max()


@pytest.mark.parametrize("distance", [12, 30])
def test_a_covered_vehicle_is_not_found(quality, distance):
    assert quality("clear_day", distance, kind="covered", y=-3.0)[0] < 0.1


def test_the_detector_finds_riders_with_what_they_ride_and_children_and_runners():
    detector = DetectorStage(Settings(classes={name: (name,) for name in ("person", "bicycle", "motorcycle")}))
    kinds = {"cyclist": 4, "motorcycle": 0.5, "child": -2.5, "runner": -4.5}
    actors = [{"kind": kind, "x": 15, "y": y, "heading": 60, "speed": 3} for kind, y in kinds.items()]
    drive = Drive(Scenario.model_validate({"duration": 0.1, "speed": 0, "actors": actors}))
    found = detector.detect(decoded(drive.packets(), drive.roles, Role.IMAGE)[0])
    found_in = [
        set(found.class_name[(found.confidence > 0.7) & (found.box[:, 0] > x1 - 9) & (found.box[:, 2] < x2 + 9)])
        for x1, _, x2, _ in drive.labels().box
    ]
    assert found_in == [{"person", "bicycle"}, {"person", "motorcycle"}, {"person"}, {"person"}]
