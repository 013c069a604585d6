import numpy as np
import pytest

from pcd_ros.simulation.population import populate
from pcd_ros.simulation.random_drives import draw
from pcd_ros.simulation.route import Route
from pcd_ros.simulation.scenario import load_scenario, write_scenario
from pcd_ros.simulation.simulator import Simulator
from pcd_ros.simulation.trace import VehicleState


def drive_through(scenario, careful):
    """The tracks that a vehicle hits, and whether it arrives. A careful one knows the truth, and brakes at 4 m/s²."""
    simulator, state, hit = Simulator(scenario, roles=()), VehicleState(0, 0, 0), set()
    while state.distance < scenario.length and state.time < scenario.duration:
        simulator.step(state)
        truth, speed = simulator.truth(), scenario.speed[-1][1]
        hit.update(truth.touching.tolist())
        if careful:
            speed = max(min(speed, np.sqrt(4 * max(truth.gap - 4, 0))), state.speed - 1)
        state = VehicleState(state.time + 0.25, state.distance + speed / 4, speed)
    return hit, state.distance >= scenario.length


def test_the_draws_hold_every_kind_of_world_and_failure():
    drives = [draw(seed) for seed in range(150)]
    failures = [failure for drive in drives for failure in drive.detector.failures.values()]
    assert 60 < len(failures) < 90
    assert len({failure.kind for failure in failures}) == 6
    assert len({(failure.start > 0, failure.ramp > 0) for failure in failures}) == 3
    assert len({(bool(drive.detector.failures), bool(drive.weather)) for drive in drives}) == 4
    assert {bend.radius < 20 for drive in drives for bend in drive.bends} == {True, False}
    kinds = {actor.kind for drive in drives[:15] for actor in populate(drive, Route(drive))}
    assert {"bollard", "wall", "hedge", "truck", "child", "cyclist"} <= kinds
    assert min(len(drive.actors) for drive in drives) >= 2


@pytest.mark.parametrize("seed", range(8))
def test_a_careful_vehicle_arrives_unharmed_and_a_blind_one_hits_the_hazards_alone(seed):
    scenario = draw(seed, 600)
    assert drive_through(scenario, careful=True) == (set(), True)
    hazards = {track for track, actor in enumerate(scenario.actors) if actor.then}
    assert drive_through(scenario, careful=False) == (hazards, True)


@pytest.mark.parametrize("seed", range(5))
def test_a_drive_is_repeated_by_its_file(tmp_path, seed):
    write_scenario(draw(seed), tmp_path / "drive.yaml")
    assert load_scenario(tmp_path / "drive.yaml") == draw(seed)
