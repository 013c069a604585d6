"""The label-free samples against labels: real bags, clean and in fog, and simulated traffic.

Give a folder to keep the simulated drives and all detections for the next run.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.timing import DATA
from pcd_ros.evaluation.agreement import TARGETS, compare
from pcd_ros.recordings.labels import read_labels
from pcd_ros.recordings.tables import read_samples
from pcd_ros.replay.job import Job
from pcd_ros.replay.run import replay
from pcd_ros.settings import Settings
from pcd_ros.simulation.drive import write_bag
from pcd_ros.simulation.scenario import LidarSpec, load_scenario

FOG = {"kitti_city": 30, "night_highway": 100}  # m of visibility, enough to cause misses in each
LIDAR_REACH = 120.0  # m, of the simulated LiDAR; the simulator labels all that a camera could see, to 300 m


def simulated(scenario, path):
    if not path.exists():
        write_bag(scenario, path)
    return path


def labels_of(bag):
    return bag.with_name(f"{bag.name}.labels.csv")


def replayed(bag, folder, settings):
    out = folder / "out"
    replay(Job(bag, out, settings, labels=(labels_of(bag),), cores=1, cache=folder / "detections"))
    return out


def report(title, bag, out, classes, within=float("inf")):
    samples, labelled = (read_samples(out / name, need_time=True) for name in ("samples.csv", "labelled.csv"))
    by_class = compare(
        samples[samples.distance < within], labelled[labelled.distance < within], read_labels(labels_of(bag))
    )
    for name in classes:
        figures = by_class[name]
        cells = ["" if figures[key] is None else f"{figures[key]:.3f}" for key in TARGETS]
        cells = [
            f"**{cell}**" if key in figures["falls_short"] else cell for key, cell in zip(TARGETS, cells, strict=True)
        ]
        print(f"| {title}, {name} | {figures['labels']} | {' | '.join(cells)} |", flush=True)


def main(folder):
    print(f"| Drive | Labels | {' | '.join(TARGETS)} |\n" + "|---" * (len(TARGETS) + 2) + "|")
    for name, visibility in FOG.items():
        bag = DATA / "bags" / name
        report(name, bag, replayed(bag, folder, Settings()), ["vehicle"])
        foggy = Settings(faults={"fog": {"kind": "fog", "visibility": visibility}})
        report(f"{name}, fog of {visibility} m", bag, replayed(bag, folder, foggy), ["vehicle"])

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
    report(
        f"parked, half in fog, to {LIDAR_REACH:.0f} m", bag, replayed(bag, folder, Settings()), ["vehicle"], LIDAR_REACH
    )

    bag = DATA / "bags" / "night_highway"
    report("night_highway, radar alone", bag, replayed(bag, folder, Settings(inputs={"lidar": ["none"]})), ["vehicle"])

    bag = folder / f"traffic_{traffic.seed}"
    for title, lost in {"LiDAR alone": "radar", "radar alone": "lidar"}.items():
        out = replayed(bag, folder, Settings(inputs={lost: ["none"]}))
        report(f"traffic, {title}, to {LIDAR_REACH:.0f} m", bag, out, ["vehicle"], LIDAR_REACH)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
