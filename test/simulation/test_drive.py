import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.simulation import SEDAN, scenario, sensed

from pcd_ros.cli.main import main
from pcd_ros.recordings.bag import Bag
from pcd_ros.recordings.labels import read_labels
from pcd_ros.sensors.topics import choose_inputs
from pcd_ros.sensors.types import Role
from pcd_ros.settings import Settings
from pcd_ros.settings.file import load_settings
from pcd_ros.simulation.drive import EPOCH, Drive
from pcd_ros.simulation.population import populate
from pcd_ros.simulation.route import Route
from pcd_ros.simulation.scenario import built_in_names, load_scenario
from pcd_ros.simulation.scene import World

SHORT = """
duration: 0.5
camera: {width: 320, height: 180}
actors: [{kind: suv, x: 30}]
weather:
  fog: {kind: fog, start: 0.2}
expectations:
  shorter: {below: 20, after: fog, within: 0.1}
"""


def test_a_seed_gives_one_drive_and_images_can_be_left_out():
    def packets(seed, images=True):
        drive = Drive(scenario(seed=seed, duration=0.2, traffic={"parked": 40, "pedestrians": 20}), images)
        return list(drive.packets())

    first = packets(1)
    assert first == packets(1)
    assert first != packets(2)
    assert packets(1, images=False) == [packet for packet in first if "image" not in packet.topic]
    assert [packet.time for packet in first] == sorted(packet.time for packet in first)


def test_twist_tf_and_truth_tell_of_the_same_motion():
    drive = {"duration": 2, "speed": [[0, 10], [1, 0]], "actors": [SEDAN], "lidar": {"rate": 0}, "radar": {"rate": 0}}
    speeds = np.array([motion.linear[0] for motion in sensed(Role.MOTION, **drive)])
    assert (speeds[1:] + speeds[:-1]).sum() / 2 * 0.05 == pytest.approx(5)
    assert sensed(Role.TF, **drive)[-1].links[0].parent_from_child[0, 3] == pytest.approx(5)
    assert sensed(Role.OBJECTS, **drive)[-1].pose[0, 0, 3] == pytest.approx(SEDAN["x"] - 5)


@given(st.lists(st.floats(-10, 40), min_size=1, max_size=5), st.floats(0, 30))
def test_the_distance_driven_is_the_integral_of_the_speed(speeds, time):
    route = Route(scenario(duration=30, speed=[(1 + 9 * index, speed) for index, speed in enumerate(speeds)]))
    steps = (np.arange(500) + 0.5) * time / 500
    assert route.distance(time) == pytest.approx(sum(map(route.speed, steps)) * time / 500, abs=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_traffic_is_varied_and_the_vehicle_hits_nothing(seed):
    world = World(load_scenario("traffic", seed))
    bodies = [body for time in np.arange(0, 40, 0.25) for body in world.at(time).bodies]
    assert {"sedan", "suv", "pedestrian", "pole", "hedge"} <= {body.actor.kind for body in bodies}
    assert {0, 90, 180} <= {abs(round(np.degrees(body.actor.heading))) for body in bodies if body.actor.speed}
    assert min(body.distance for body in bodies if body.actor.class_name) > 1.2


def test_a_seed_keeps_the_traffic_of_the_first_release_and_new_kinds_only_add_to_it():
    """Users' expectations are written for the drive that a seed gave then."""
    labels = Drive(load_scenario("traffic")).frame_labels(10)
    near = labels[labels.distance < 50]
    assert dict(zip(near.track.tolist(), near.distance.round(2).tolist(), strict=True)) == {
        1: 15.18,
        7: 27.17,
        35: 45.98,
        43: 20.41,
    }

    traffic = {"parked": 40, "oncoming": 30, "pedestrians": 40}
    more = traffic | dict.fromkeys(("children", "runners", "cyclists", "motorcycles"), 30)
    few, many = (populate(each, Route(each)) for each in (scenario(traffic=t, poles=True) for t in (traffic, more)))
    assert many[: len(few)] == few
    assert {actor.kind for actor in many[len(few) :]} == {"child", "runner", "cyclist", "motorcycle"}


@pytest.mark.parametrize("name", built_in_names())
def test_each_built_in_scenario_has_road_users_unless_it_is_the_empty_road(name):
    assert (len(Drive(load_scenario(name)).frame_labels(10)) == 0) == (name == "empty_road")


def test_simulate_writes_a_bag_that_needs_no_settings_with_labels_and_expectations(tmp_path):
    (tmp_path / "short.yaml").write_text(SHORT)
    assert main(["simulate", str(tmp_path / "short.yaml"), "--out", str(tmp_path / "drive")]) == 0

    with Bag(tmp_path / "drive") as bag:
        selection = choose_inputs(bag.topics, Settings().inputs, bag.peek)
        assert not selection.problems
        assert {Role.IMAGE, Role.CAMERA_INFO, Role.LIDAR, Role.RADAR, Role.MOTION} <= set(selection.roles.values())
        assert bag.counts["/truth/objects"] == bag.counts["/lidar/points"] == 5
    labels = read_labels(tmp_path / "drive.labels.csv")
    assert labels.time - EPOCH == pytest.approx(np.arange(5) / 10, abs=1e-5)
    assert labels.distance == pytest.approx(27.7 - 1.2 * np.arange(5))
    settings = load_settings(tmp_path / "drive.settings.yaml")
    assert (settings.expectations["shorter"].start, settings.faults) == (0.2, {})


@pytest.mark.parametrize("taken", ["drive", "drive.labels.csv", "drive.settings.yaml"])
def test_simulate_replaces_nothing(tmp_path, capsys, taken):
    (tmp_path / taken).write_text("mine")
    assert main(["simulate", "traffic", "--out", str(tmp_path / "drive")]) == 2
    assert f"{taken} exists already" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("durration: 3", "the nearest is duration"),
        ("actors: [{kind: tank, x: 3}]", "actors.0.kind"),
        ("speed: [[2, 5], [1, 5]]", "rising times"),
        ("weather: {w: {kind: blur}}", "belongs under faults"),
        ("faults: {f: {kind: fog, rate: 3}}", "rate applies to rain"),
        ("faults: {f: {kind: silent, sensor: sonar}}", "sonar, which is not among the inputs"),
        ("expectations: {e: {below: 5, after: fgo}}", "after names 'fgo'"),
        ("actors: [{kind: van, x: 3, height: 1}]", "height applies to a pedestrian"),
        ("bend: 5", "a radius of at least 40 m"),
        ("bends: [{start: 0, radius: 50, angle: 90}, {start: 60, radius: 50, angle: -9}]", "ends, at 78.5 m"),
        ("bends: [{start: 0, radius: 10, angle: 90}, {start: 60, radius: 10, angle: 90}]", "more than 150 degrees"),
        ("{length: 100, speed: 0}", "its last speed must be above 0"),
        ("actors: [{kind: van, x: 3, starts_at: 1}]", "need a speed"),
        ("traffic: {queues: 3, oncoming: 3}", "would drive through the queues"),
        ("detector: {failures: {f: {kind: short_reach}}}", "short_reach needs reach"),
        ("detector: {failures: {f: {kind: blind, seconds: 2}}}", "seconds does not apply to blind"),
        ("camera: {distortion_model: omni}", "'omni' is not supported"),
        ("camera: {position: [1, 0, 0]}", "camera_optical is not above the ground"),
        ("lidars: {a: {topic: /points}, b: {topic: /points}}", "the topic /points is used twice"),
        ("lidar: {sweep_time: 0.2}", "longer than 1 / rate"),
        ("cameras: {Front Left: {}}", "cameras.Front Left"),
        ("faults: {f: {kind: invisible, camera: rear}}", "the camera rear, which fits none of"),
        ("faults: {f: {kind: invisible, actors: [lorry]}}", "actors names lorry"),
        ("faults: {f: {kind: flood}}", "detections, which is not among the inputs"),
        ("[1, 2]", "should hold"),
    ],
)
def test_a_wrong_scenario_is_refused_in_one_line_and_leaves_nothing(tmp_path, capsys, text, cause):
    (tmp_path / "wrong.yaml").write_text(text)
    assert main(["simulate", str(tmp_path / "wrong.yaml"), "--out", str(tmp_path / "drive")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert [path.name for path in tmp_path.iterdir()] == ["wrong.yaml"]


def test_an_unknown_name_lists_the_built_in_scenarios(tmp_path, capsys):
    assert main(["simulate", "trafic", "--out", str(tmp_path / "drive")]) == 2
    assert "rainy_night" in capsys.readouterr().err
