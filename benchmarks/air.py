"""A camera's pictures, each with the LiDAR's cells, and the extinction that they give on the real recordings."""

from collections import Counter

import numpy as np

from benchmarks.timing import DATA
from pcd_ros.recordings.bag import Bag
from pcd_ros.scoring.camera.mount import Mount
from pcd_ros.scoring.camera.visibility import extinction_of
from pcd_ros.scoring.reference import Reference
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.topics import choose_inputs
from pcd_ros.sensors.types import Cloud, Links, Role
from pcd_ros.settings import Settings
from pcd_ros.settings.faults import Fault
from pcd_ros.simulation.faults import inject
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.simulator import Simulator
from pcd_ros.simulation.trace import VehicleState
from pcd_ros.steps import CameraStep, load_quality_stage

ROLES = (*CameraStep.ROLES, Role.LIDAR)


def looks_at(tree):
    """(health, cells, view) of each frame of a scenario with a constant speed."""
    scenario = Scenario.model_validate(tree)
    simulator = Simulator(scenario, roles=ROLES, sketch=True)
    states = (VehicleState(step / 5, tree["speed"] * step / 5, tree["speed"]) for step in range(5 * tree["duration"]))
    packets = (packet for state in states for packet in simulator.step(state))
    [looks] = _looks(packets, simulator.roles, simulator.cameras).values()
    return looks


def recorded_looks(path, faults=None):
    """The same by camera, of a bag with these faults."""
    with Bag(path) as bag:
        selection = choose_inputs(bag.topics, Settings().inputs, bag.peek)
        roles = {topic: role for topic, role in selection.roles.items() if role in ROLES}
        packets = bag.packets(list(roles))
        return _looks(inject(packets, Settings(faults=faults), roles) if faults else packets, roles, selection.cameras)


def _looks(packets, roles, cameras):
    load_quality_stage()
    settings = Settings()
    intake, step, reference = Intake(settings, cameras), CameraStep(settings, ""), Reference(settings, Counter())
    step.expect(cameras)
    mounts = {camera.camera_info: Mount(reference.tree, settings.base_frame) for camera in cameras}
    shots, sweeps = [], []
    for packet in packets:
        data = intake.decode(roles[packet.topic], packet)
        if shot := step.receive(packet, data):
            mounts[shot.camera.camera_info].add(shot.health)
            shots.append((packet.time, shot.camera, shot.health))
        elif isinstance(data, Camera):
            mounts[packet.topic].add(data)
        elif isinstance(data, Links):
            reference.tree.add(data)
        elif isinstance(data, Cloud):
            reference.add(packet.topic, data, data.stamp, packet.time)
            sweeps.append((packet.time, reference.snapshots.nearest(data.stamp).cells))
    looks = {camera.name: [] for camera in cameras}
    for time, camera, health in shots:
        _, cells = min(sweeps, key=lambda sweep: abs(sweep[0] - time))
        looks[camera.name].append((health, cells, mounts[camera.camera_info].look(health.stamp)))
    return looks


def main():
    print("| Camera | Fog put in, 1/km | Measured: 5th, 50th and 95th percentile |\n|---|---|---|")
    for name in ("kitti_city", "night_highway", "lyft_street"):
        for visibility in (np.inf, 100):
            faults = {"fog": Fault(kind="fog", visibility=visibility)} if visibility < np.inf else None
            for camera, looks in recorded_looks(DATA / "bags" / name, faults).items():
                found = 1000 * np.nanpercentile([extinction_of(*look) for look in looks], [5, 50, 95])
                print(f"| {name} {camera} | {3000 / visibility:.0f} | {', '.join(f'{each:.0f}' for each in found)} |")


if __name__ == "__main__":
    main()
