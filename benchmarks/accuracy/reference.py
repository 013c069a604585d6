"""The label-free samples against labels: real bags, clear and in fog, a real LiDAR detector, and simulated traffic.

Arguments: a folder that keeps the simulated drives and all detections for the next run, and the tables to print.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import DATA
from pcd_ros.metric import evaluate
from pcd_ros.recordings.labels import read_labels
from pcd_ros.recordings.tables import read_samples
from pcd_ros.settings import Settings
from pcd_ros.simulation.drive import write_bag
from pcd_ros.simulation.scenario import LidarSpec, load_scenario
from pcd_ros.tools.evaluation.agreement import TARGETS, compare
from pcd_ros.tools.replay.job import Job
from pcd_ros.tools.replay.run import replay

BAGS = DATA / "bags"
FOG = {"kitti_city": 30, "night_highway": 100}  # m of visibility, enough to cause misses in each
LIDAR_REACH = 120.0  # m, of the simulated LiDAR; the simulator labels all that a camera could see, to 300 m
HEAD = f"\n| Drive | Labels | {' | '.join(TARGETS)} |\n" + "|---" * (len(TARGETS) + 2) + "|"


def simulated(scenario, path):
    if not path.exists():
        write_bag(scenario, path)
    return path


def labels_of(bag, camera=""):
    return bag.with_name(".".join(filter(None, [bag.name, camera, "labels.csv"])))


def replayed(bag, folder, settings, cameras=("",)):
    out, labels = folder / "out", tuple(labels_of(bag, camera) for camera in cameras)
    replay(Job(bag, out, settings, labels=labels, cache=folder / "detections"))
    return out


def foggy(visibility):
    return Settings(faults={"fog": {"kind": "fog", "visibility": visibility}} if visibility else {})


def tables_of(out, camera=""):
    tables = (read_samples(out / name, need_time=True) for name in ("samples.csv", "labelled.csv"))
    return [table[np.char.find(table.camera, f"/{camera}/") >= 0] if camera else table for table in tables]


def report(title, bag, out, classes, within=np.inf, camera=""):
    near = [table[table.distance < within] for table in tables_of(out, camera)]
    by_class = compare(*near, read_labels(labels_of(bag, camera)))
    for name in classes:
        figures = by_class[name]
        cells = ["" if figures[key] is None else f"{figures[key]:.3f}" for key in TARGETS]
        cells = [
            f"**{cell}**" if key in figures["falls_short"] else cell for key, cell in zip(TARGETS, cells, strict=True)
        ]
        print(f"| {title}, {name} | {figures['labels']} | {' | '.join(cells)} |", flush=True)


def real(folder):
    print(HEAD)
    cameras = {"lyft_street": ("front", "front_right", "back_left"), "kitti_city": ("",), "night_highway": ("",)}
    for name, own in cameras.items():
        for visibility in (0, 45):
            out = replayed(BAGS / name, folder, foggy(visibility), own)
            title = f"{name} {{}}, {'fog of 45 m' if visibility else 'clear'}, to {{}} m"
            for camera in own:
                report(title.format(camera, 60), BAGS / name, out, ["vehicle"], 60, camera)
            if name == "kitti_city":
                report(title.format("", 45), BAGS / name, out, ["cyclist"], 45)
    for name, visibility in FOG.items():
        report(name, BAGS / name, replayed(BAGS / name, folder, Settings()), ["vehicle"])
        out = replayed(BAGS / name, folder, foggy(visibility))
        report(f"{name}, fog of {visibility} m", BAGS / name, out, ["vehicle"])
    out = replayed(BAGS / "night_highway", folder, Settings(inputs={"lidar": ["none"]}))
    report("night_highway, radar alone", BAGS / "night_highway", out, ["vehicle"])


def lidar_detector(folder):
    print("\n| Detector | Class | aPCD | Labelled | Objects | Real ones |\n" + "|---" * 6 + "|")
    for detector in ("yolox", "rrc"):
        settings = Settings(inputs={"detections": f"/{detector}/detections", "objects": "/lidar/objects"})
        samples, labelled = tables_of(replayed(BAGS / "kitti_log", folder, settings))
        for name in ("vehicle", "pedestrian"):
            tables = samples[samples.evidence].of_class(name), labelled.of_class(name)
            ours, truth = (evaluate(table.distance, table.quality, table.track) for table in tables)
            cells = f"{ours.apcd:.1f} m, {ours.apcd / truth.apcd - 1:+.0%}", f"{truth.apcd:.1f} m"
            print(f"| {detector} | {name} | {' | '.join(cells)} | {ours.objects} | {truth.objects} |", flush=True)


def simulation(folder):
    print(HEAD)
    traffic, sparse, hill = (load_scenario("traffic", seed) for seed in (11, 14, 13))
    scenarios = {
        "traffic": traffic,
        "traffic, 16 beams": sparse.model_copy(update={"lidar": LidarSpec(beams=16, highest=15)}),
        "traffic, 3 % hill": hill.model_copy(update={"slope": 0.03}),
    }
    for title, scenario in scenarios.items():
        bag = simulated(scenario, folder / f"traffic_{scenario.seed}")
        out = replayed(bag, folder, Settings())
        if scenario is traffic:
            report(title, bag, out, ["vehicle", "pedestrian"])
        report(f"{title}, to {LIDAR_REACH:.0f} m", bag, out, ["vehicle", "pedestrian"], LIDAR_REACH)

    bag = simulated(load_scenario("parked", 1), folder / "parked_1")
    out = replayed(bag, folder, Settings())
    report(f"parked, half in fog, to {LIDAR_REACH:.0f} m", bag, out, ["vehicle"], LIDAR_REACH)

    bag = folder / f"traffic_{traffic.seed}"
    for title, lost in {"LiDAR alone": "radar", "radar alone": "lidar"}.items():
        out = replayed(bag, folder, Settings(inputs={lost: ["none"]}))
        report(f"traffic, {title}, to {LIDAR_REACH:.0f} m", bag, out, ["vehicle"], LIDAR_REACH)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        tables = {table.__name__: table for table in (real, lidar_detector, simulation)}
        for chosen in sys.argv[2:] or tables:
            tables[chosen](Path(sys.argv[1] if sys.argv[1:] else scratch))
